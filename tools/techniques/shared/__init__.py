"""What two or more techniques need. Techniques never import each other."""
