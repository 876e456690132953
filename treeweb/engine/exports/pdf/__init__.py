"""PDF reports: `blocks` says what is on the pages, and `render` sets it with typst."""
