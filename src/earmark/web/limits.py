"""What one request may ask for. `docs/web.md` states each of these."""

EXAMPLE_BYTES = 25 << 20
BODY_BYTES = 256 << 10
NAMES = 1000
ADVISED_WORDS = 20
PAGE = 1000
RANKED = 200
STRETCH_SECONDS = 60
RUNNING_SEARCHES = 64
LATEST_SECOND = 9_999_999
