"""Direct English–Indonesian translation: a task, its datasets and its methods, outside gpvision."""
