"""What `gemento tune` learns from trials: instructions from the failed, worked examples from the passed."""
