"""Recipes as models, behind OpenAI's chat completions API."""
