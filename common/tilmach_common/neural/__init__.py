"""What the two PyTorch services share. Nothing else imports it."""
