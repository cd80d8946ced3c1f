"""Settings, and the one object that joins the store, tools and model servers."""
