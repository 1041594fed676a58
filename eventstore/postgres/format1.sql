CREATE TABLE writ_log (
	only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
	id        uuid    NOT NULL DEFAULT gen_random_uuid(),
	format    integer NOT NULL,
	stage     text    NOT NULL DEFAULT 'live' CHECK (stage IN ('live', 'filling', 'retired')),
	origin    text    NOT NULL DEFAULT '',
	successor text    NOT NULL DEFAULT ''
);
INSERT INTO writ_log (format) VALUES (1);

CREATE TABLE writ_events (
	position bigint PRIMARY KEY,
	version  bigint NOT NULL,
	stream   text COLLATE "C" NOT NULL,
	type     text   NOT NULL,
	data     bytea  NOT NULL,
	UNIQUE (stream, version)
);

-- The results of each open store's latest batches, for a store that lost an answer.
CREATE TABLE writ_batches (
	writer  uuid        NOT NULL,
	serial  bigint      NOT NULL,
	sent_at timestamptz NOT NULL DEFAULT now(),
	landed  boolean[],
	PRIMARY KEY (writer, serial)
);

CREATE FUNCTION writ_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE EXCEPTION 'the log is append-only' USING ERRCODE = 'insufficient_privilege';
END $$;

CREATE TRIGGER writ_events_never_change BEFORE UPDATE OR DELETE OR TRUNCATE ON writ_events
	FOR EACH STATEMENT EXECUTE FUNCTION writ_refuse_change();

-- Every writer holds one lock until its commit is visible, so positions follow commit order.
-- The procedures that take it also commit: the server never waits for a client while it is held.
CREATE PROCEDURE writ_take_turn() LANGUAGE plpgsql AS $$
BEGIN
	-- At a stricter level, the snapshot would be older than the lock.
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		COMMIT;
		SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
	END IF;
	IF current_setting('synchronous_commit') NOT IN ('on', 'remote_apply') THEN
		SET LOCAL synchronous_commit = on;
	END IF;
	LOCK TABLE writ_log IN EXCLUSIVE MODE;
END $$;

-- Append number a needs the appends bases[base_ends[a-1]+1 .. base_ends[a]] to have landed, and likewise
-- has a range of checks. A check finds streams[slot] at its expected version, and leaves it at the reached one.
-- landed says for each append whether it did, and is null if the log is not at the wanted stage.
CREATE PROCEDURE writ_append(
	this_writer uuid, this_serial bigint, wanted_stage text, streams text[],
	base_ends integer[], bases integer[],
	check_ends integer[], check_slots integer[], check_expected bigint[], check_reached bigint[],
	record_appends integer[], record_slots integer[], record_versions bigint[], record_types text[], record_data bytea[],
	INOUT landed boolean[] DEFAULT NULL, INOUT head bigint DEFAULT NULL
) LANGUAGE plpgsql AS $$
DECLARE
	log_id uuid;
	log_stage text;
	last_serial bigint;
	versions bigint[];
	fits boolean;
	added bigint;
BEGIN
	CALL writ_take_turn();
	SELECT id, stage,
		(SELECT coalesce(max(position), 0) FROM writ_events),
		(SELECT max(serial) FROM writ_batches WHERE writer = this_writer),
		ARRAY(
			SELECT (SELECT coalesce(max(version), 0) FROM writ_events WHERE stream = s.name COLLATE "C")
			FROM unnest(streams) WITH ORDINALITY s(name, slot) ORDER BY s.slot)
	INTO STRICT log_id, log_stage, head, last_serial, versions FROM writ_log;

	IF last_serial > this_serial THEN
		RAISE EXCEPTION 'the batch arrived after its writer had given it up';
	ELSIF last_serial = this_serial THEN
		-- A write, so that this answer too waits for any synchronous standby.
		UPDATE writ_batches b SET sent_at = now() WHERE writer = this_writer AND serial = this_serial
			RETURNING b.landed INTO landed;
	ELSIF log_stage = wanted_stage THEN
		landed := '{}';
		FOR a IN 1 .. coalesce(cardinality(check_ends), 0) LOOP
			fits := true;
			FOR b IN coalesce(base_ends[a - 1], 0) + 1 .. base_ends[a] LOOP
				fits := fits AND landed[bases[b]];
			END LOOP;
			FOR c IN coalesce(check_ends[a - 1], 0) + 1 .. check_ends[a] LOOP
				fits := fits AND versions[check_slots[c]] = check_expected[c];
			END LOOP;
			IF fits THEN
				FOR c IN coalesce(check_ends[a - 1], 0) + 1 .. check_ends[a] LOOP
					versions[check_slots[c]] := check_reached[c];
				END LOOP;
			END IF;
			landed[a] := fits;
		END LOOP;

		INSERT INTO writ_events (position, version, stream, type, data)
		SELECT head + row_number() OVER (ORDER BY r.place), r.version, streams[r.slot], r.type, coalesce(r.data, '')
		FROM unnest(record_appends, record_slots, record_versions, record_types, record_data)
			WITH ORDINALITY r(append, slot, version, type, data, place)
		WHERE landed[r.append];
		GET DIAGNOSTICS added = ROW_COUNT;
		IF added > 0 THEN
			head := head + added;
			PERFORM pg_notify('writ_' || log_id, head::text);
		END IF;
	END IF;

	IF this_serial > coalesce(last_serial, 0) THEN
		IF this_serial % 1024 = 1 THEN
			DELETE FROM writ_batches WHERE writer = this_writer OR sent_at < now() - interval '1 day';
		END IF;
		INSERT INTO writ_batches (writer, serial, landed) VALUES (this_writer, this_serial, landed);
	END IF;
	COMMIT;
END $$;

-- moved says whether the log is now at the next stage. Only a retirement minds how it was.
CREATE PROCEDURE writ_move(
	next_stage text, next_origin text, next_successor text, was_stage text, was_successor text,
	INOUT moved boolean DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
	CALL writ_take_turn();
	UPDATE writ_log SET stage = next_stage, origin = coalesce(next_origin, origin), successor = next_successor
	WHERE CASE next_stage
		WHEN 'retired' THEN origin = next_origin AND (stage, successor) IN ((was_stage, was_successor), (next_stage, next_successor))
		WHEN 'live' THEN stage <> 'retired'
		WHEN 'filling' THEN (stage = 'filling' AND origin = next_origin) OR (stage = 'live' AND NOT EXISTS (SELECT FROM writ_events))
	END;
	moved := FOUND;
	COMMIT;
END $$;
