-- A store that tileglide 0.1 wrote for the game in coins.py, as pg_dump --inserts dumps it.
CREATE TABLE public.tileglide_heroes (
    id bigint NOT NULL,
    name text NOT NULL,
    folded_name text,
    account bytea,
    token bytea,
    owner bigint,
    expected_until double precision,
    entrance integer NOT NULL,
    map text NOT NULL,
    x integer NOT NULL,
    y integer NOT NULL,
    depth integer NOT NULL,
    data text NOT NULL
);
CREATE SEQUENCE public.tileglide_heroes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tileglide_heroes_id_seq OWNED BY public.tileglide_heroes.id;
CREATE TABLE public.tileglide_homes (
    region text NOT NULL,
    owner bigint NOT NULL
);
CREATE TABLE public.tileglide_messages (
    id bigint NOT NULL,
    recipient bigint NOT NULL,
    body text NOT NULL
);
CREATE SEQUENCE public.tileglide_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tileglide_messages_id_seq OWNED BY public.tileglide_messages.id;
CREATE TABLE public.tileglide_processes (
    epoch bigint NOT NULL,
    url text NOT NULL,
    room integer NOT NULL,
    renewed double precision NOT NULL,
    checkpoint bigint NOT NULL
);
CREATE SEQUENCE public.tileglide_processes_epoch_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tileglide_processes_epoch_seq OWNED BY public.tileglide_processes.epoch;
CREATE TABLE public.tileglide_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.tileglide_world (
    id integer NOT NULL,
    saved_version integer NOT NULL,
    data text NOT NULL,
    edition bigint NOT NULL,
    holder bigint,
    game text
);
ALTER TABLE ONLY public.tileglide_heroes ALTER COLUMN id SET DEFAULT nextval('public.tileglide_heroes_id_seq'::regclass);
ALTER TABLE ONLY public.tileglide_messages ALTER COLUMN id SET DEFAULT nextval('public.tileglide_messages_id_seq'::regclass);
ALTER TABLE ONLY public.tileglide_processes ALTER COLUMN epoch SET DEFAULT nextval('public.tileglide_processes_epoch_seq'::regclass);
INSERT INTO public.tileglide_heroes VALUES (1, 'Łucja', 'łucja', '\xccdac3aef640279ae9554ac02eb917391e8abbdd7cf7bd6964d072237568e462', NULL, NULL, NULL, 1, 'hall1', 2, 0, 0, '{"inventory":{"coin":99},"visits":1,"notes":{"zeta":[1,2.5,null,true],"alpha":"\u017b\u00f3\u0142\u0107 \u0000 \ud83d"},"odd\u0000key":1,"warps":1}');
INSERT INTO public.tileglide_heroes VALUES (2, 'Ann', 'ann', '\xf39a3ea3e5eee661d94297434d502763bda14ea7e38ab57350522f54aabe9f30', NULL, NULL, NULL, 1, 'hall0', 0, 0, 0, '{"inventory":{"coin":100},"visits":1}');
INSERT INTO public.tileglide_heroes VALUES (3, 'Аnn', 'аnn', '\x31f0240d57bad752a00249b93a0c2c7ab46d39232eb58582b6c8f47e8795a9a9', NULL, NULL, NULL, 1, 'hall0', 0, 0, 0, '{"inventory":{"coin":100},"visits":1}');
INSERT INTO public.tileglide_heroes VALUES (4, 'bob', 'bob', '\xd8d748f1a6868fab4ebed74cb2f8af199e10e06fa0fc4cc3fd0605086d8bc110', NULL, NULL, NULL, 1, 'hall0', 0, 0, 0, '{"inventory":{"coin":100},"visits":1}');
INSERT INTO public.tileglide_version VALUES ('2');
INSERT INTO public.tileglide_world VALUES (1, 1, '{"bank":1,"houses":{"\u0141ucja":[3,4]},"kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk":"long"}', 2, NULL, 'coins');
SELECT pg_catalog.setval('public.tileglide_heroes_id_seq', 4, true);
SELECT pg_catalog.setval('public.tileglide_messages_id_seq', 1, false);
SELECT pg_catalog.setval('public.tileglide_processes_epoch_seq', 1, true);
ALTER TABLE ONLY public.tileglide_heroes
    ADD CONSTRAINT tileglide_heroes_folded_name_key UNIQUE (folded_name);
ALTER TABLE ONLY public.tileglide_heroes
    ADD CONSTRAINT tileglide_heroes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tileglide_heroes
    ADD CONSTRAINT tileglide_heroes_token_key UNIQUE (token);
ALTER TABLE ONLY public.tileglide_homes
    ADD CONSTRAINT tileglide_homes_pkey PRIMARY KEY (region);
ALTER TABLE ONLY public.tileglide_messages
    ADD CONSTRAINT tileglide_messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tileglide_processes
    ADD CONSTRAINT tileglide_processes_pkey PRIMARY KEY (epoch);
ALTER TABLE ONLY public.tileglide_version
    ADD CONSTRAINT tileglide_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.tileglide_world
    ADD CONSTRAINT tileglide_world_pkey PRIMARY KEY (id);
CREATE INDEX ix_tileglide_heroes_expected_until ON public.tileglide_heroes USING btree (expected_until);
CREATE INDEX ix_tileglide_heroes_owner ON public.tileglide_heroes USING btree (owner);
ALTER TABLE ONLY public.tileglide_heroes
    ADD CONSTRAINT tileglide_heroes_owner_fkey FOREIGN KEY (owner) REFERENCES public.tileglide_processes(epoch);
ALTER TABLE ONLY public.tileglide_homes
    ADD CONSTRAINT tileglide_homes_owner_fkey FOREIGN KEY (owner) REFERENCES public.tileglide_processes(epoch) ON DELETE CASCADE;
ALTER TABLE ONLY public.tileglide_messages
    ADD CONSTRAINT tileglide_messages_recipient_fkey FOREIGN KEY (recipient) REFERENCES public.tileglide_processes(epoch) ON DELETE CASCADE;
ALTER TABLE ONLY public.tileglide_world
    ADD CONSTRAINT tileglide_world_holder_fkey FOREIGN KEY (holder) REFERENCES public.tileglide_processes(epoch) ON DELETE SET NULL;
