"""How games mark things in Tiled, which gives no meaning to any name itself.

A WORDS table matches any word of a layer's name, so "Over1" and "tree_tops" are overhead. A NAMES
table matches a whole name, class or property, ignoring case, spaces and punctuation.
docs/maps.md gives users the usual entries of each.
"""


def _table(entries: str) -> tuple[str, ...]:
    return tuple(entries.split())


# Tile layers that only mark collision, and are never drawn.
COLLISION_WORDS = _table(
    "collision collisions colision colisión colisiones colisao colisão colisoes colisões "
    "collisione collisioni kollision kollisionen botsing botsingen kolizja kolizje kolize "
    "коллизия коллизии 碰撞 碰撞层 衝突 当たり判定 コリジョン 충돌"
)
# Tile layers that block, and are not drawn unless they look like art.
MARKING_WORDS = _table("collide collides collider colliders hitbox hitboxes nowalk nogo")
# A name with any other word, such as "Collision trees", may be art that collides.
FILLER_WORDS = _table("layer map mask tile tiles grid data area areas zone zones")
# Tile layers that block, and are usually the art of what blocks as well.
SOLID_WORDS = _table(
    "collidable collidables blocked blocking blocker blockers solid solids obstacle obstacles "
    "barrier barriers boundaries obstruction obstructions impassable impassible unpassable "
    "nonpassable notpassable unwalkable nonwalkable notwalkable obstaculos obstáculos bloqueo "
    "bloqueado bloqueio barreras barreiras ostacoli hindernis hindernisse obstakels przeszkody "
    "препятствия 障碍 障碍物 障害物 장애물"
)
# Layers of plain shapes that block. A tile layer is only art, unless the map has no other.
WALL_WORDS = _table("wall walls mur murs muro muros muri pared paredes wände mauern стены")
# Masks of where one can walk, if the name has nothing else but filler.
WALKABLE_WORDS = _table(
    "walkable walkables walkability walk canwalk passable navigable navmesh begehbar caminable "
    "transitable"
)
# In the name of a layer or a tileset, these say that it is not art.
MASK_WORDS = _table("mask masks walkmask navmesh marker markers")
# Cocos2d's layer of marks, whose tiles block unless their properties give another meaning.
META_WORDS = _table("meta")
# "No collision" means the opposite.
NEGATING_WORDS = _table("no non not without")
# Properties of a tile, an object or a layer: true blocks, and false blocks.
BLOCKING_NAMES = _table(
    "collides collide collision collidable collider solid issolid blocked isblocked block blocks "
    "blocking obstacle impassable unwalkable wall iswall gecollide"
)
PASSABLE_NAMES = _table("walkable iswalkable passable canwalk")
# Classes of an object or a tile that blocks.
BLOCKING_KINDS = _table("collision collider collides solid blocked blocker obstacle wall")
# Tuxemon's walls between two tiles, which a grid of whole tiles cannot hold.
EDGE_KINDS = _table("collisionline")

# Tile layers of a game's logic, such as Stendhal's zones and colour grading.
LOGIC_NAMES = _table("meta protection blendground blendroof")
# Stendhal places its creatures as tiles, from images in this folder.
LOGIC_FOLDER = "logic"

GROUND_WORDS = _table(
    "ground back background backgrounds bg floor floors flooring terrain base bottom below "
    "under underlay beneath water grass sand path paths road roads carpet carpets rug rugs"
)
# Layers that their own game sorts with its actors.
SORTED_WORDS = _table("fringe ysort")
# Layers of things that stand, among which lie flat ones, such as a bridge or a doormat.
STANDING_WORDS = _table(
    "object objects wall walls tree trees building buildings furniture props structure structures "
    "world"
)
OVERHEAD_WORDS = _table(
    "over above overhead overlay overlayer roof roofs rooftop rooftops top tops treetops canopy "
    "ceiling foreground fg front alwaysfront"
)
# Properties of a tile, an object or a layer that put it overhead.
OVERHEAD_NAMES = _table("overhead above aboveplayer alwaysontop gealwaystop")
# WorkAdventure draws its players at the object layer of this name, so later layers are overhead.
ACTOR_LAYER_NAMES = _table("floorlayer")

# The class or name of an object, or the name of a layer.
START_NAMES = _table(
    "start starts startpoint startingpoint startposition startpos startlocation playerstart "
    "playerspawn playerspawnpoint spawnplayer startplayer herostart herospawn heropos "
    "infoplayerstart player hero"
)
# These place monsters as often as players, so they count only when nothing says what spawns.
DOUBTFUL_START_NAMES = _table("spawn spawnpoint spawnpoints spawnposition")
SPAWNED_THING_NAMES = _table("monsterid monster mob enemy npc maxbeings spawntype kind type")
SPAWNED_THING_WORDS = _table("monster monsters mob mobs enemy enemies npc npcs item items")
# WorkAdventure's named entries, which are true on an area or a tile layer.
ENTRY_FLAGS = _table("start startlayer")
# Map properties that hold "x,y" or "x y".
START_PROPERTY_NAMES = _table("heropos start spawn spawnpoint location defaultwarplocation")

WARP_KINDS = _table("warp warps teleport teleports teleporter portal portals")
# These are warps only if they say where to.
DOUBTFUL_WARP_KINDS = _table("door doors exit exits transition stairs")
DESTINATION_MAP_NAMES = _table(
    "destmap destinationmap targetmap tomap nextmap map mapname mapfile targetlevel nextlevel "
    "targetscene scene targetroom room"
)
# A map, an object or a position.
VAGUE_DESTINATION_NAMES = _table("destination dest target to")
# Each of these with "x" and with "y" names a position. So do a bare "x" and "y", last of all.
DESTINATION_AXIS_PREFIXES = (
    *_table("desttile dest destination targettile target to spawn warp teleport map tile pos"),
    "",
)
# Properties that hold "x,y".
DESTINATION_POSITION_NAMES = _table("destpos targetpos targetposition position pos coords")
DESTINATION_PLACE_NAMES = _table(
    "destmarker destobject targetobject targetspawn spawn spawnpoint entry entrance"
)
# A warp's property with one of these in its name is reported, if it was not understood.
DESTINATION_HINTS = _table(
    "dest target map level scene room zone world floor spawn pos coord location arriv landing "
    "goto lead link exit entr warp teleport tile column"
)
# WorkAdventure: "other.tmj#entry".
EXIT_URL_NAMES = _table("exiturl exitsceneurl")
# Tuxemon: an action such as "transition_teleport player,other.tmx,4,7,0.3".
TELEPORT_ACTIONS = _table("teleport transition_teleport")
MAP_SUFFIXES = (".tmx", ".tmj", ".json")

# A map with all three of these layers follows Stardew Valley's rules, where "Buildings" blocks and
# "Paths" only tells the game what to plant.
STARDEW_NAMES = _table("back buildings front")
STARDEW_SOLID_NAME = "buildings"
STARDEW_LOGIC_NAME = "paths"
# An object of this name gives its properties to the tile under it.
TILE_DATA_NAME = "tiledata"

OWN_KINDS = _table("marker monster item lamp")
TITLE_NAMES = _table("name title mapname")
