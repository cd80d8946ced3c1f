"""A long procedure, one small step a call: the model reads each sentence, and Python keeps the state."""
