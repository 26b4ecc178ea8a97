"""What the formats that hold a text beside its translation are built from."""
