"""Going back in a run: forks, their tree, comparing two runs, and testing an edit."""
