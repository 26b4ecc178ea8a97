"""What people have translated: a model's training pairs, and users' corrections."""
