-- What each object was like when skep and another metastore last agreed on it. With that, a later import or export
-- can tell which side has changed. Without a row it changes nothing that differs.
CREATE TABLE transfer_marks (
    scope text COLLATE "C" NOT NULL, -- a digest of the other metastore and of the names above the object
    kind text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    fingerprint text NOT NULL,
    PRIMARY KEY (scope, kind, key)
);
