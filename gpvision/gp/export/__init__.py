"""Programs in other languages, one module a target. What a primitive becomes is its `Spelling`."""
