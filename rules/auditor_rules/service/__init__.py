"""Services, their endpoints and the names they give."""
