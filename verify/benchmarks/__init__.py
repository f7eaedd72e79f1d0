"""Speed, size and recall, each as ratios or scores within one run."""
