"""Questions about the whole of a long text: every chunk is read, and what they give is put together."""
