"""Recipes as models, behind the APIs of OpenAI and Ollama."""
