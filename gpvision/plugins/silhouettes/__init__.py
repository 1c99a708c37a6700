"""Tell people from everything else by their silhouettes."""
