"""What the templates of both splits are built from. It holds no template itself."""
