"""Real jobs with known causes of slowness."""
