CREATE TABLE turnplan_records (
            namespace TEXT NOT NULL,
            key TEXT NOT NULL,
            holder TEXT,
            held_until DOUBLE PRECISION NOT NULL DEFAULT 0,
            version BIGINT NOT NULL DEFAULT 0,
            last_seq BIGINT NOT NULL DEFAULT 0,
            committed_at DOUBLE PRECISION NOT NULL DEFAULT 0,
            stamp TEXT NOT NULL DEFAULT '',
            state TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (namespace, key));
INSERT INTO "turnplan_records" VALUES('shop','conversation:客户',NULL,0.0,1,1,1.79820260101799821858e+09,'7d290359bcee7de0','{"total":"19.90"}');
CREATE TABLE turnplan_schema (version INTEGER NOT NULL);
INSERT INTO "turnplan_schema" VALUES(1);
CREATE TABLE turnplan_events (
            namespace TEXT NOT NULL,
            key TEXT NOT NULL,
            seq BIGINT NOT NULL,
            id TEXT,
            body TEXT NOT NULL,
            PRIMARY KEY (namespace, key, seq),
            FOREIGN KEY (namespace, key) REFERENCES turnplan_records ON DELETE CASCADE);
INSERT INTO "turnplan_events" VALUES('shop','conversation:客户',1,'m1','{"format":1,"kind":"turn","id":"m1","data":{"text":"退款"}}');
CREATE INDEX turnplan_events_by_id ON turnplan_events (id, namespace, key) WHERE id IS NOT NULL;
