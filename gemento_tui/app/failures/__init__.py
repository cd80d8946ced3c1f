"""Why a batch's tasks failed, and trying another recipe on them."""
