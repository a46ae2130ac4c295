"""What works on a finished output folder, on servers or on labels."""
