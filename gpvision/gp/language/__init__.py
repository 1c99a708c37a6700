"""What programs are made of: primitives, the language that they form, and its text."""
