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
# With one of these, a name such as "FurnitureOnCollide" says what is drawn, and that it blocks.
ART_WORDS = _table(
    "furniture furnitures prop props decor decoration decorations scenery tree trees plants rocks"
)
# Tile layers that block, and are usually the art of what blocks as well.
SOLID_WORDS = _table(
    "collidable collidables blocked blocking blocker blockers solid solids obstacle obstacles "
    "barrier barriers boundaries obstruction obstructions impassable impassible unpassable "
    "nonpassable notpassable unwalkable nonwalkable notwalkable obstaculos obstáculos bloqueo "
    "bloqueado bloqueio barreras barreiras ostacoli hindernis hindernisse obstakels przeszkody "
    "nichtbegehbar unbegehbar nocaminable notransitable intransitable "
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
# "No collision" means the opposite. Czech's "ne" is left out, since it is also north-east.
NEGATING_WORDS = _table(
    "no non not without sans pas aucune sin ninguna sem não nao nenhuma senza nessuna "
    "ohne kein keine nicht zonder geen niet bez brak nie žádná žádné без нет не "
    "无 無 非 不 没有 沒有 なし 無し ない 없음 없는 비"
)
# Properties of a tile, an object or a layer: true blocks, and false blocks.
BLOCKING_NAMES = _table(
    "collides collide collision collidable collider solid issolid blocked isblocked block blocks "
    "blocking obstacle impassable unwalkable wall iswall gecollide hascollision iscollidable "
    "iscollision iscollider isobstacle isblocking nowalk"
)
PASSABLE_NAMES = _table("walkable iswalkable passable ispassable canwalk traversable")
# Classes of an object or a tile that blocks.
BLOCKING_KINDS = _table("collision collider collides solid blocked blocker obstacle wall")
# A shape with one of these properties senses a touch, and does not block.
SENSOR_NAMES = _table("sensor issensor istrigger")

# Properties of water that nobody walks on. Tuxemon's `surfable` is a walker's speed, so is 0.
BOAT_NAMES = _table(
    "surfable issurfable surf needssurf requiressurf boat needsboat requiresboat boatonly sailable "
    "deepwater"
)
# In the name of a layer, a tileset, a class or a property of what blocks, these allow a bridge.
WATER_WORDS = _table("water waters river rivers lake sea ocean pond stream lava agua eau wasser")
# A layer or a class of tile that carries walkers over what the tiles below it block.
BRIDGE_WORDS = _table("bridge bridges pier piers jetty puente pont ponte brücke brücken")
# In RPG-JS the top tile of a cell decides, by this property.
TOP_TILE_NAME = "collision"
# A map that has it and one of these is RPG-JS's, where an unmarked top tile is free too. A tile
# with a `z` over 0 is above the walkers.
RPG_JS_NAMES = _table("z gomap")

# Lines that are walls between two tiles, as in Tuxemon.
EDGE_KINDS = _table("collisionline")
# The words for each side of a tile, clockwise from the east.
SIDE_WORDS = tuple(
    map(_table, ("right east e", "down bottom south s", "left west w", "up top north n"))
)
# Tuxemon's lists of the only sides by which a tile is entered and left.
ENTRY_SIDE_NAMES = _table("enterfrom enter")
EXIT_SIDE_NAMES = _table("exitfrom exit")
# Its `endure` carries a walker on in those directions, and these values of `key` in all of them.
CARRYING_SIDE_NAMES = _table("endure continue")
CARRYING_KEYS = _table("slide pushtile")
# Properties that list a tile's walled sides, such as collision=left,up. So do the blocking names.
WALLED_SIDE_NAMES = _table("walls edges blockedsides blockeddirections arrowimpassable")
# A blocking name with a side, such as collides_left, walls that side. After these, it only bars
# the way in, as in Grid Engine.
ENTRY_ONLY_PREFIXES = _table("gecollide")

# A name with one of these in it, or as a word for a warp, is reported if it was not understood.
COLLISION_HINTS = _table(
    "colli colis kolli solid block passab walkab obstac hitbox barrier ledge oneway jump surf swim "
    "boat water enterfrom exitfrom"
)
WARP_HINTS = _table("warp teleport portal dest destination goto transfer exit")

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
# These, and any name that has one of either table as a word, are warps only if they say where to.
DOUBTFUL_WARP_KINDS = _table(
    "door doors doorway exit exits transition transitions transfer stairs ladder entrance gateway "
    "teleporters levelentity changemap mapchange changelevel maplink"
)
# These make a warp of whatever has them.
SURE_MAP_NAMES = _table("destmap gomap gotomap warpmap warptomap teleportmap changemap")
DESTINATION_MAP_NAMES = SURE_MAP_NAMES + _table(
    "destinationmap targetmap tomap nextmap newmap map mapname mapfile mapid targetmapid "
    "targetlevel nextlevel tolevel targetscene nextscene toscene scene targetroom room connectsto"
)
# A map, an object or a position.
VAGUE_DESTINATION_NAMES = _table("destination dest target to goto leadsto warpto teleportto")
# Each of these with "x" and with "y" names a position. So do a bare "x" and "y", last of all.
DESTINATION_AXIS_PREFIXES = (
    *_table("desttile destpos dest destinationpos destination targettile targetpos target to"),
    *_table("spawn warp teleport arrival player new next map tile pos position"),
    "",
)
# Properties that hold "x,y".
DESTINATION_POSITION_NAMES = _table("destpos targetpos targetposition position pos coords")
DESTINATION_PLACE_NAMES = _table(
    "destmarker destobject destspawn targetobject targetspawn targetdoor targetentrance spawn "
    "spawnpoint spawnname entry entrypoint entrance"
)
# A warp's property with one of these in its name is reported, if it was not understood.
DESTINATION_HINTS = _table(
    "dest target map level scene room zone world floor spawn pos coord location arriv landing "
    "goto lead link exit entr warp teleport tile column"
)

_XY = r"(?P<x>-?\d{1,9})(?:\.\d*)?[\s,;]+(?P<y>-?\d{1,9})"
# A map and a position in one text, such as "cave.tmx,3,2" or "cave 3 2".
MAP_AND_POSITION = rf"(?P<map>[^,;:]*?[^\s,;:])\s*[\s,;:@(]\s*{_XY}(?:\W.*)?"
# Whatever has a property whose name and value match a row is a warp. Names lack punctuation.
WARP_NOTATIONS = (
    ("exit(?:scene)?url", r"(?P<map>[^#]*)(?:#(?P<place>.*))?"),  # WorkAdventure
    ("intramap", rf"{_XY}.*"),  # Flare
    ("intermap", rf"(?P<map>[^,]*)(?:,\s*{_XY})?.*"),
    (  # Tuxemon
        "act.*",
        rf"(?:transition_|delayed_)?teleport\s+(?:player\s*,)?(?P<map>[^,]*)(?:,\s*{_XY})?.*",
    ),
    ("action", rf"(?:LockedDoor)?Warp {_XY} (?P<map>\S+).*"),  # Stardew Valley
    ("touchaction", rf"(?:Magic)?Warp (?P<map>\S+) {_XY}.*"),
    ("(?:warp|teleport|portal)(?:to)?", rf"\(?{_XY}\)?"),
    ("(?:warp|teleport|portal)(?:to)?", MAP_AND_POSITION),
    ("(?:warp|teleport)to", r"(?P<map>[^#]*[^#\d][^#]*)(?:#(?P<place>.*))?"),
    ("warp|teleport|portal|door|exit", r"(?P<map>[^#]+\.(?:tmx|tmj|json))(?:#(?P<place>.*))?"),
)
# Tuxemon may keep a map's events and collision in a file of this suffix beside it.
SIDECAR_SUFFIX = ".yaml"
# A warp may name a map by its title. It is looked for under the nearest folder of such a name.
MAP_FOLDER_NAMES = _table("maps map levels tilemaps")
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
