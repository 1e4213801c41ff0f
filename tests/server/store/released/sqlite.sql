-- A store that tileglide 0.1 wrote for the game in coins.py, as Python's sqlite3 dumps it.
BEGIN TRANSACTION;
CREATE TABLE tileglide_heroes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	folded_name TEXT, 
	account BLOB, 
	token BLOB, 
	owner INTEGER, 
	expected_until DOUBLE, 
	entrance INTEGER NOT NULL, 
	map TEXT NOT NULL, 
	x INTEGER NOT NULL, 
	y INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	UNIQUE (folded_name), 
	UNIQUE (token), 
	FOREIGN KEY(owner) REFERENCES tileglide_processes (epoch)
);
INSERT INTO "tileglide_heroes" VALUES(1,'Łucja','łucja',X'CCDAC3AEF640279AE9554AC02EB917391E8ABBDD7CF7BD6964D072237568E462',NULL,NULL,1.79860257642698574071e+09,1,'hall1',2,0,0,'{"inventory":{"coin":99},"visits":1,"notes":{"zeta":[1,2.5,null,true],"alpha":"\u017b\u00f3\u0142\u0107 \u0000 \ud83d"},"odd\u0000key":1,"warps":1}');
INSERT INTO "tileglide_heroes" VALUES(2,'Ann','ann',X'F39A3EA3E5EEE661D94297434D502763BDA14EA7E38AB57350522F54AABE9F30',NULL,NULL,1.79860257667800045016e+09,1,'hall0',0,0,0,'{"inventory":{"coin":100},"visits":1}');
INSERT INTO "tileglide_heroes" VALUES(3,'Аnn','аnn',X'31F0240D57BAD752A00249B93A0C2C7AB46D39232EB58582B6C8F47E8795A9A9',NULL,NULL,1.79860257692700338362e+09,1,'hall0',0,0,0,'{"inventory":{"coin":100},"visits":1}');
INSERT INTO "tileglide_heroes" VALUES(4,'bob','bob',X'D8D748F1A6868FAB4EBED74CB2F8AF199E10E06FA0FC4CC3FD0605086D8BC110',NULL,NULL,1.79860257717898344991e+09,1,'hall0',0,0,0,'{"inventory":{"coin":100},"visits":1}');
CREATE TABLE tileglide_homes (
	region TEXT NOT NULL, 
	owner INTEGER NOT NULL, 
	PRIMARY KEY (region), 
	FOREIGN KEY(owner) REFERENCES tileglide_processes (epoch) ON DELETE CASCADE
);
CREATE TABLE tileglide_messages (
	id INTEGER NOT NULL, 
	recipient INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(recipient) REFERENCES tileglide_processes (epoch) ON DELETE CASCADE
);
CREATE TABLE tileglide_processes (
	epoch INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	url TEXT NOT NULL, 
	room INTEGER NOT NULL, 
	renewed DOUBLE NOT NULL, 
	checkpoint BIGINT NOT NULL
);
CREATE TABLE tileglide_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT tileglide_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "tileglide_version" VALUES('2');
CREATE TABLE tileglide_world (
	id INTEGER NOT NULL, 
	saved_version INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	edition BIGINT NOT NULL, 
	holder INTEGER, game TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(holder) REFERENCES tileglide_processes (epoch) ON DELETE SET NULL
);
INSERT INTO "tileglide_world" VALUES(1,1,'{"bank":1,"houses":{"\u0141ucja":[3,4]},"kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk":"long"}',2,NULL,'coins');
CREATE INDEX ix_tileglide_heroes_expected_until ON tileglide_heroes (expected_until);
CREATE INDEX ix_tileglide_heroes_owner ON tileglide_heroes (owner);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tileglide_processes',1);
INSERT INTO "sqlite_sequence" VALUES('tileglide_heroes',4);
COMMIT;
