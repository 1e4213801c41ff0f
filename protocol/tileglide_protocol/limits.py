"""Every bound that both ends rely on. docs/protocol.md lists the same numbers."""

VERSION = 2

# Short enough for the lab to run one tick a frame at any usual frame rate.
MIN_TICK_US = 1_000
MAX_TICK_US = 2_000_000
DEFAULT_TICK_US = 125_000
# A server sends every tick, so any gap is odd. This one keeps a client's arithmetic on time exact.
MAX_TICK_GAP = 65_536

# A server's message stays small enough for any WebSocket library's defaults; a MAP that needs
# more goes on in continuations, about 4 MiB in all.
MAX_SERVER_MESSAGE_BYTES = 16_384
MAX_CONTINUATIONS = 255
# The largest client message, a login with every field at its longest, has 2,226 bytes.
MAX_CLIENT_MESSAGE_BYTES = 2304

MAX_WORD_BYTES = 24  # an action's name or key, or a code
MAX_NAME_BYTES = 48
MAX_PHRASE_BYTES = 160  # a panel's title, or a bar's label
MAX_TEXT_BYTES = 255
MAX_CELL_BYTES = 1024  # a text in a panel
MAX_CREDENTIAL_BYTES = 2048
TOKEN_BYTES = 16
KEY_BYTES = 32
MAX_ADDRESSES = 8

MIN_DEPTH = -8
MAX_DEPTH = 7
MAX_REGION_SIDE = 4096
MAX_VIEW_RADIUS = 31
MAX_LAYERS = 64
# Two patches for each depth: ample, since a server needs one.
MAX_AREAS = 32
MAX_ENTITY_SIZE = 4
MAX_FIGURE_LAYERS = 8
MAX_BADGES = 4

# What a client must be able to hold. A server that sends more is at fault.
MAX_ENTITIES = 4096
MAX_RECORDS = 32_768
MAX_CACHED_TILES = 2_000_000
# Tiles alone would not bound memory, since each may have a sprite on every layer.
MAX_CACHED_SPRITES = 4_000_000

MAX_IMAGES = 4096
MAX_SPRITES = 65_535
MAX_ANIMATION_FRAMES = 255
MAX_FIGURES = 1024
MAX_FIGURE_SCALE = 64
MAX_TILE_PX = 1024
MAX_SPRITE_PX = 4096
MAX_IMAGE_BYTES = 32 * 2**20
MAX_IMAGE_PIXELS = 8192 * 8192
MAX_TOTAL_IMAGE_BYTES = 256 * 2**20
MAX_SOUNDS = 256
MAX_SOUND_BYTES = 4 * 2**20
# A small file can decode to a great deal.
MAX_SOUND_SECONDS = 600

# What a game can show to one player at once, or in one MAP.
MAX_ACTIONS = 19  # every input bit but the directions and run
MAX_PANELS = 16
MAX_PANEL_ROWS = 256
MAX_ROW_CELLS = 6
# Of one panel on the wire, so that all of a player's panels fit in a MAP with room to spare.
MAX_PANEL_BYTES = 65_535
MAX_CUES = 64
MAX_CHAT_LINES = 32
MAX_LISTED_PLAYERS = 64
# One for each tile of the largest sight, at every depth.
MAX_EDGE_WALLS = 65_536

# A player may say a line in each interval, after a burst.
CHAT_INTERVAL_US = 1_000_000
CHAT_BURST = 5

# A server queues this much of a player's input, so a client at 1 fps loses none. A client whose
# frames are further apart than this lets go of its keys.
COMMAND_BACKLOG_US = 1_500_000
# How often an idle client shows that it still reads.
ACK_INTERVAL_US = 1_000_000
# A report costs a server more than a MAP does. So a client that has had no input for this long
# reports less often. By then its input clock has learnt the link.
AWAY_AFTER_US = 8_000_000
AWAY_ACK_INTERVAL_US = 3_000_000
