"""Teams of programs, and boosting them."""
