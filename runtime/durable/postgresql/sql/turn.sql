-- All that one process has to do for one executor, in one transaction.
--
-- Only the library can read a new call's key, or work out when a schedule fires. If the turn needs
-- either and `is_prepared` is false, this changes nothing, and returns `unclassified` and `dates`
-- but no `present`. The library then calls it again.
CREATE PROCEDURE asyncgen.turn(
    call_ids text[], call_executors bytea[], call_functions bytea[], call_texts bytea[],
    call_keys bytea[], call_priorities bigint[], call_delays bigint[], calls_are_unique boolean[],
    known_format bigint, patience bigint, client bigint, is_repeat boolean, is_prepared boolean,
    executor_name text, lease_length bigint, doubtful_claim bigint, keep_results bigint,
    announces boolean,
    ending_ids text[], ending_claims bigint[], ending_states text[], ending_results text[],
    ending_messages text[], ending_codes bigint[], ending_delays bigint[],
    renewal_ids text[], renewal_claims bigint[],
    cancel_ids text[], cancels_for_everyone boolean[], cancel_tokens text[],
    schedule_functions text[], schedule_expressions text[], schedule_firings bigint[],
    schedule_ids text[], schedule_texts text[], schedule_priorities bigint[],
    -- `the_claim` is NULL unless the process is a worker, and `max_crashes` unless it reaps.
    the_claim bigint, the_worker text, functions text[], rooms bigint[], max_crashes bigint,
    latest_date bigint,
    new_ids text[], new_keys text[], new_priorities bigint[], needed_ids text[],
    wanted bigint, suspect_crashes bigint, takes_suspect boolean, INOUT bookmark bigint[],
    INOUT present timestamptz = NULL, INOUT has_more boolean = NULL,
    INOUT unclassified asyncgen.shown[] = NULL, INOUT dates timestamptz[] = NULL,
    INOUT endings asyncgen.answer[] = NULL, INOUT renewals asyncgen.answer[] = NULL,
    INOUT joins asyncgen.answer[] = NULL, INOUT effects asyncgen.answer[] = NULL,
    INOUT reaped asyncgen.shown[] = NULL, INOUT holders asyncgen.answer[] = NULL,
    INOUT claimed asyncgen.shown[] = NULL, INOUT met_suspect boolean = NULL,
    INOUT next_due timestamptz = NULL, INOUT next_expiry timestamptz = NULL)
LANGUAGE plpgsql AS $$
DECLARE
    the_executor text;
    expiry timestamptz;
    news text[];
    has_work boolean;
    has_older_work boolean := announces;
    step record;
    moved bigint;
BEGIN
    CALL asyncgen.begin_writing(known_format, patience);
    the_executor := lower(executor_name COLLATE "C");
    -- The server may still be running this client's last turn, for a connection that has been lost.
    PERFORM pg_advisory_xact_lock(client);

    IF NOT is_prepared THEN
        IF functions IS NOT NULL THEN
            unclassified := asyncgen.new_calls(the_executor, functions);
        END IF;
        IF schedule_ids IS NOT NULL THEN
            dates := ARRAY(
                SELECT (SELECT fired_until FROM asyncgen.schedules s WHERE s.executor = the_executor
                    AND s.function = n.function AND s.expression = n.expression)
                FROM unnest(schedule_functions, schedule_expressions) AS n (function, expression));
        END IF;
        IF unclassified IS NOT NULL OR dates IS NOT NULL THEN
            COMMIT;
            RETURN;
        END IF;
    END IF;

    present := clock_timestamp();
    expiry := present + asyncgen.microseconds(lease_length);
    IF is_repeat THEN
        PERFORM asyncgen.force_sync();
    END IF;
    IF doubtful_claim <> 0 THEN
        news := asyncgen.give_back(present, the_executor, doubtful_claim);
    END IF;
    IF ending_ids IS NOT NULL THEN
        step := asyncgen.end_attempts(present, the_executor, ending_ids, ending_claims,
            ending_states, ending_results, ending_messages, ending_codes, ending_delays);
        endings := step.answers;
        news := news || step.news;
    END IF;
    IF renewal_ids IS NOT NULL THEN
        renewals := asyncgen.renew_leases(expiry, renewal_ids, renewal_claims);
    END IF;

    IF call_ids IS NOT NULL THEN
        FOR step IN
            SELECT lower(convert_from(executor, 'UTF8') COLLATE "C") AS name,
                bool_or(is_unique) AS has_unique
            FROM unnest(call_executors, calls_are_unique) AS n (executor, is_unique)
            GROUP BY executor ORDER BY 1
        LOOP
            news := news ||
                (CASE WHEN cardinality(call_ids) < 500 THEN 'work:' ELSE 'back:' END || step.name);
            IF step.has_unique THEN
                PERFORM asyncgen.lock_lines(step.name);
            END IF;
        END LOOP;
        joins := asyncgen.add_calls(present, call_ids, call_executors, call_functions, call_texts,
            call_keys, call_priorities, call_delays, calls_are_unique);
    END IF;
    FOR i IN 1..coalesce(cardinality(cancel_ids), 0) LOOP
        step := asyncgen.cancel_call(
            present, cancel_ids[i], cancels_for_everyone[i], cancel_tokens[i]);
        effects := array_append(effects, (i, step.effect)::asyncgen.answer);
        news := news || step.news;
    END LOOP;
    FOR i IN 1..coalesce(cardinality(schedule_ids), 0) LOOP
        step := asyncgen.advance_schedule(present, the_executor, schedule_functions[i],
            schedule_expressions[i], to_timestamp(0) + asyncgen.microseconds(schedule_firings[i]),
            schedule_ids[i], executor_name, schedule_texts[i], schedule_priorities[i]);
        dates := array_append(dates, step.the_date);
        has_work := has_work OR step.has_fired;
    END LOOP;

    IF max_crashes IS NOT NULL AND present <= to_timestamp(0) + asyncgen.microseconds(latest_date)
    THEN
        reaped := asyncgen.reap(present, the_executor, max_crashes);
        IF reaped IS NOT NULL THEN
            has_older_work := true;
            has_more := cardinality(reaped) = 1000;
            news := news || ('ends:' || the_executor);
        END IF;
    END IF;
    IF new_ids IS NOT NULL THEN
        PERFORM asyncgen.classify(the_executor, new_ids, new_keys, new_priorities);
        has_work := true;
    END IF;
    IF the_claim IS NOT NULL THEN
        next_due := asyncgen.next_due(present, the_executor);
        IF next_due <= present THEN
            moved := asyncgen.line_up(present, the_executor, functions);
            has_older_work := has_older_work OR moved > 0;
            has_more := has_more OR moved = 1000;
            next_due := asyncgen.next_due(present, the_executor);
        END IF;
        IF is_prepared THEN
            has_more := has_more OR asyncgen.first_new(the_executor, functions) IS NOT NULL;
        END IF;
    END IF;

    IF has_older_work OR 'back:' || the_executor = ANY (news) THEN
        news := news || ('back:' || the_executor);
        bookmark := NULL;
    END IF;
    FOR i IN 1..coalesce(cardinality(needed_ids), 0) LOOP
        step := asyncgen.find_needed(the_executor, functions, needed_ids[i]);
        holders := array_append(holders, (i, step.holder)::asyncgen.answer);
        IF step.place IS NOT NULL THEN
            claimed := claimed ||
                asyncgen.mark_claimed(ARRAY[step.place], the_claim, the_worker, expiry);
            rooms[step.function_number] := rooms[step.function_number] - 1;
        END IF;
    END LOOP;
    IF wanted > 0 AND functions IS NOT NULL THEN
        bookmark := asyncgen.move_bookmark(present, the_executor, functions, bookmark);
        step := asyncgen.choose_calls(the_executor, functions, rooms, bookmark[3:], wanted,
            suspect_crashes, takes_suspect AND claimed IS NULL);
        IF step.places IS NOT NULL THEN
            claimed := claimed || asyncgen.mark_claimed(step.places, the_claim, the_worker, expiry);
        END IF;
        met_suspect := step.met_suspect;
        has_more := has_more OR step.is_cut_short;
        has_work := has_work OR step.has_spare;
    END IF;
    IF max_crashes IS NOT NULL THEN
        next_expiry := (SELECT lease FROM asyncgen.calls
            WHERE lower(executor) = the_executor AND state = 'running' ORDER BY lease LIMIT 1);
    END IF;

    IF keep_results IS NOT NULL THEN
        has_more := asyncgen.prune(the_executor, present - asyncgen.microseconds(keep_results))
            OR has_more;
    END IF;
    IF has_work THEN
        news := news || ('work:' || the_executor);
    END IF;
    CALL asyncgen.finish_writing(news);
END $$;
