"""What Teamlore does. Each use case is a function that checks access and owns its cache."""
