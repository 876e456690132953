"""What the pages of every app share: middleware, template tags, responses."""
