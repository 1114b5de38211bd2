// Written by `make client`. Do not edit.

export interface components {
    schemas: {
        /** AddAgentArguments */
        AddAgentArguments: {
            /** Name */
            name: string;
            /**
             * Read
             * @description Scopes that it may read, prefixes such as project:acme-*, or * for all.
             */
            read?: string[] | string | null;
            /**
             * Write
             * @description Those that it may read and write.
             */
            write?: string[] | string | null;
            /**
             * Erase
             * @description It may erase where it may write. Default: false.
             */
            erase?: boolean;
            /**
             * Admin
             * @description It may do anything, anywhere. Default: false.
             */
            admin?: boolean;
        };
        /** AddedAgent */
        AddedAgent: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Name */
            name: string;
            /**
             * Key
             * @description It cannot be shown again.
             */
            key: string;
            /**
             * Warnings
             * @description Where the rights are not what they may seem, as when it was granted to read a scope that it also writes.
             */
            warnings?: string[];
        };
        /** Agent */
        Agent: {
            /** Name */
            name: string;
            /** Read */
            read: string[];
            /** Write */
            write: string[];
            /** Erase */
            erase: boolean;
            /** Admin */
            admin: boolean;
            /** Revoked */
            revoked: boolean;
        };
        /** AgentArguments */
        AgentArguments: {
            /** Name */
            name: string;
        };
        /** AgentsReply */
        AgentsReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Agents */
            agents: components["schemas"]["Agent"][];
        };
        /** Change */
        Change: {
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /** Scope */
            scope: string;
            /**
             * Action
             * @description store, supersede, backfill, append, retitle, retire, restore, erase, relate, propose, settle, reopen, pin or
             *     unpin.
             */
            action: string;
            /**
             * Source
             * @description The agent that made the change.
             */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
        };
        /** ChangeArguments */
        ChangeArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Where
             * @description Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not.
             */
            where?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path Prefix
             * @description Only notes whose path begins so.
             */
            path_prefix?: string | null;
            /**
             * Since
             * @description Only hits dated this day or later.
             */
            since?: string | null;
            /**
             * Until
             * @description Only hits dated this day or earlier.
             */
            until?: string | null;
            /** Kind */
            kind?: ("fact" | "entry" | "document" | "conversation")[] | ("fact" | "entry" | "document" | "conversation") | null;
            /**
             * Writer
             * @description Only what these agents saved.
             */
            writer?: string[] | string | null;
            /**
             * Action
             * @enum {string}
             */
            action: "erase" | "retire" | "restore" | "pin" | "unpin";
            /**
             * Ids
             * @description In place of the filters.
             */
            ids?: string[] | null;
            /**
             * Words
             * @description Only what has all these words, in any form, and these "quoted phrases".
             */
            words?: string | null;
            /**
             * Retired
             * @description Only what is retired. Default: false.
             */
            retired?: boolean;
            /**
             * All Versions
             * @description Also every other value of each fact, version of each document, and rewording of each entry. Default: false.
             */
            all_versions?: boolean;
            /**
             * Undoing
             * @description For taking back your own change: a pin returns to its owner, and conflicts that a value closed reopen. Default: false.
             */
            undoing?: boolean;
            /**
             * Token
             * @description The list's. With it, the list is acted on.
             */
            token?: string | null;
            /**
             * Limit
             * @description The most items in a page of the list. Default: 5000.
             */
            limit?: number;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
        };
        /** ChangeReply */
        ChangeReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Total
             * @description The sum of the counts, which cover every page.
             */
            total: number;
            counts: components["schemas"]["KindCounts"];
            /**
             * Items
             * @description A page of what would change.
             */
            items: components["schemas"]["ListItem"][];
            /**
             * Others
             * @description All that would become current as a result or stop being so, and proposals that would be closed.
             */
            others: components["schemas"]["ListItem"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
            /**
             * Token
             * @description Stands for the whole list. Absent if that is empty.
             */
            token?: string;
            /**
             * Staying
             * @description How many are `barred`, or are left and may say the same.
             */
            staying?: number;
            /**
             * Barred
             * @description How many were selected but cannot be changed.
             */
            barred?: number;
            /**
             * Stays
             * @description The first `limit` of those staying.
             */
            stays: components["schemas"]["ListItem"][];
            /**
             * Changed
             * @description After the change, the ids that it was made to.
             */
            changed?: string[];
        };
        /**
         * ChatMessage
         * @description A message as OpenAI's or Anthropic's SDK, LangChain or Vercel's AI SDK gives it, with its other fields.
         *     Its text is saved, and the reply's `leftOut` counts the rest.
         */
        ChatMessage: {
            /**
             * Role
             * @description The speaker. With none, give `type`.
             */
            role?: string | null;
            /**
             * Type
             * @description LangChain's `human` or `ai`, or the kind of an item that is no message, such as `function_call`.
             */
            type?: string | null;
            /**
             * Content
             * @description Text, or parts.
             */
            content?: string | unknown[] | null;
            /** Parts */
            parts?: unknown[] | null;
            /**
             * Name
             * @description The speaker, if the role is `user`.
             */
            name?: string | null;
            /**
             * Id
             * @description A message with the same id and text is not added twice.
             */
            id?: string | number | string[] | null;
            /**
             * At
             * @description When it was said (ISO 8601). Default: now.
             */
            at?: string | null;
            /**
             * Ref
             * @description Your own id for the turn, unique in its conversation.
             */
            ref?: string | null;
        };
        /** ClassifierState */
        ClassifierState: {
            /**
             * Model
             * @description Absent if it is switched off, so that only near-identical wording is paired.
             */
            model?: string;
            /** Loaded */
            loaded: boolean;
            /**
             * Pending
             * @description The pairs that it has yet to read.
             */
            pending: number;
            /**
             * Message
             * @description What keeps it from reading them.
             */
            message?: string;
        };
        /** ClosestFact */
        ClosestFact: {
            /** Subject */
            subject: string;
            /** Predicate */
            predicate: string;
            /** Object */
            object: string;
            /** Scope */
            scope: string;
            /**
             * Statement
             * @description Only for an ended fact: why it ended.
             */
            statement?: string;
            /** Ended */
            ended?: boolean;
            /** Historical */
            historical?: boolean;
            /** Writerconflict */
            writerConflict?: string;
        };
        /** ConfigureArguments */
        ConfigureArguments: {
            /**
             * Mask
             * @description Secrets and card numbers are masked in every write. True at first.
             */
            mask?: boolean | null;
            /**
             * Instructions
             * @description The application's own words for the distiller.
             */
            instructions?: string | null;
            /**
             * Keep Turns Days
             * @description Older turns are erased for good, and what was distilled from them stays. It needs the right to erase.
             */
            keep_turns_days?: number | null;
            /**
             * Max Passages
             * @description A write past this many is refused.
             */
            max_passages?: number | null;
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, or a prefix: user:acme/*. Default: "global".
             */
            scope?: string;
            /**
             * Language
             * @description Such as german or de; simple for one that Postgres has no stemmer for.
             */
            language?: string | null;
            /**
             * Distil
             * @description True: its conversations, earlier ones too, are sent to the operator's chat model.
             */
            distil?: boolean | null;
            /**
             * Judge
             * @description True: its open pairs are sent to the operator's chat model, which rules on them.
             */
            judge?: boolean | null;
            /**
             * Reset
             * @description Settings to take from its prefix or the default again.
             */
            reset?: ("language" | "distil" | "judge" | "mask" | "instructions" | "keep_turns_days" | "max_passages")[] | ("language" | "distil" | "judge" | "mask" | "instructions" | "keep_turns_days" | "max_passages") | null;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** ContextArguments */
        ContextArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Where
             * @description Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not.
             */
            where?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path Prefix
             * @description Only notes whose path begins so.
             */
            path_prefix?: string | null;
            /**
             * Query
             * @description What you are about to work on.
             */
            query?: string | null;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 2000.
             */
            max_tokens?: number;
            /**
             * Rerank
             * @description False skips the reranker, if there is one. Default: true.
             */
            rerank?: boolean;
            /**
             * Format
             * @description text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json".
             * @enum {string}
             */
            format?: "json" | "text";
            /**
             * Include Metadata
             * @description Adds each hit's metadata to a reply in text. JSON always has it. Default: false.
             */
            include_metadata?: boolean;
        };
        /** ContextReply */
        ContextReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Facts */
            facts: components["schemas"]["Hit"][];
            /** Memories */
            memories: components["schemas"]["Hit"][];
            /**
             * Retrieval
             * @description hybrid: by meaning and words. keyword: no model could serve. facts: there was no query.
             * @enum {string}
             */
            retrieval: "hybrid" | "keyword" | "facts";
            /** @description With no query, only if a scope that was read is empty. */
            relevance?: components["schemas"]["Relevance"];
            /** Truncated */
            truncated: boolean;
            /**
             * Morepinned
             * @description Some pinned memory did not fit max_tokens.
             */
            morePinned?: boolean;
            /** @description Present with a query, if a reranker is configured. */
            rerank?: components["schemas"]["Rerank"];
        };
        /** ConversationArguments */
        ConversationArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Metadata
             * @description Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on.
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path
             * @description The conversation's name in its scope, such as chats/2026-03-trip.
             */
            path: string;
            /** Turns */
            turns: (components["schemas"]["Turn"] | components["schemas"]["ChatMessage"] | string[])[];
            /** Title */
            title?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
        };
        /** ConversationReply */
        ConversationReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Indexed
             * @description False: stored and findable by its words, with the embedding to follow.
             */
            indexed: boolean;
            /**
             * Warnings
             * @description Such as the kinds of secret that were masked. It is saved all the same.
             */
            warnings?: string[];
            /** Id */
            id: string;
            /**
             * Action
             * @enum {string}
             */
            action: "store" | "append" | "retitle" | "nochange";
            /**
             * Added
             * @description How many turns were new.
             */
            added: number;
            /**
             * Erased
             * @description How many were left out, because they were saved before and have been erased.
             */
            erased?: number;
            /**
             * Leftout
             * @description What chat messages held besides text, counted by its type, such as image_url or tool_calls.
             */
            leftOut?: {
                [key: string]: number;
            };
        };
        /** CountReviewsArguments */
        CountReviewsArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
        };
        /** CountReviewsReply */
        CountReviewsReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Disputes
             * @description Conflicts, answered ones too, proposals, and requests to forget.
             */
            disputes: number;
            /**
             * Pairs
             * @description Up to 1,000, which means that many or more.
             */
            pairs: number;
            /**
             * Dismissed
             * @description The pairs that were taken out of the queue, likewise.
             */
            dismissed: number;
        };
        /** Counts */
        Counts: {
            /** Facts */
            facts: number;
            /** Entries */
            entries: number;
            /** Documents */
            documents: number;
            /** Conversations */
            conversations: number;
            /** Turns */
            turns: number;
            /**
             * Passages
             * @description Those of history too.
             */
            passages: number;
        };
        /** DayOfActivity */
        DayOfActivity: {
            /**
             * Day
             * Format: date
             */
            day: string;
            /** Source */
            source: string;
            /** Changes */
            changes: number;
        };
        /** Decision */
        Decision: {
            /**
             * Relation
             * @enum {string}
             */
            relation: "replaces" | "corrects" | "repeats" | "coexists" | "settles";
            /**
             * Proposed
             * @description It settled a proposal, and not a conflict.
             */
            proposed: boolean;
            /** Source */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            newer: components["schemas"]["Summary"];
            older: components["schemas"]["Summary"];
        };
        /** DismissArguments */
        DismissArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
            /**
             * Pairs
             * @description Each is the newer's id, a colon, and the older's.
             */
            pairs?: string[] | null;
            /**
             * Restore
             * @description In place of `pairs`: put back all that were dismissed in these scopes. Default: false.
             */
            restore?: boolean;
        };
        /** DismissReply */
        DismissReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Count
             * @description How many pairs changed.
             */
            count: number;
        };
        /** DistillerState */
        DistillerState: {
            /**
             * Model
             * @description That of any running service.
             */
            model?: string;
            /**
             * Dailycalls
             * @description The most for each scope.
             */
            dailyCalls?: number;
            /**
             * Callstoday
             * @description In these scopes, on this day in UTC.
             */
            callsToday: number;
            /** Inputtokenstoday */
            inputTokensToday: number;
            /** Outputtokenstoday */
            outputTokensToday: number;
            /**
             * Pending
             * @description The pairs, or for the distiller the conversations, that it has yet to read.
             */
            pending: number;
            /**
             * Message
             * @description What keeps it from working.
             */
            message?: string;
            /**
             * Scopes
             * @description How many of these scopes have `distil` set.
             */
            scopes: number;
            /**
             * Givenup
             * @description How often some turns were passed over, after three unusable answers.
             */
            givenUp: number;
        };
        /** EarlierValue */
        EarlierValue: {
            /** Id */
            id: string;
            /** Object */
            object: string;
        };
        /** EraseArguments */
        EraseArguments: {
            /**
             * Id
             * @description A conversation hit's id is one turn's; its noteId is the whole conversation's.
             */
            id?: string | null;
            /**
             * Ids
             * @description In place of `id`: up to 100, or 5,000 in a dry run. If one is refused, none changes.
             */
            ids?: string[] | string | null;
            /**
             * All Versions
             * @description Also every other value of the fact, version of the document, or rewording of the entry. Default: false.
             */
            all_versions?: boolean;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Dry Run
             * @description Only count. Default: false.
             */
            dry_run?: boolean;
            /**
             * If Newest
             * @description A dry run's `newest`: refuse to erase anything saved after it.
             */
            if_newest?: string | null;
        };
        /** ErasedItem */
        ErasedItem: {
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /**
             * Erased
             * @description 0 if an earlier id of the call covered it.
             */
            erased: number;
        };
        /** ErasedMemory */
        ErasedMemory: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Erased
             * @description The sum of the counts.
             */
            erased: number;
            counts: components["schemas"]["KindCounts"];
            /** Id */
            id?: string;
            /** Kind */
            kind?: string;
            /**
             * Results
             * @description With `ids`, in place of `id` and `kind`: one for each, in order.
             */
            results?: components["schemas"]["ErasedItem"][];
            /**
             * Remaining
             * @description Ids of its other versions, its corrections and the turns that it came from. They stay, and may say the same.
             */
            remaining: string[];
            /**
             * Truncated
             * @description `remaining` is cut at 100.
             */
            truncated?: boolean;
            /**
             * Dryrun
             * @description Nothing was erased. The reply has only totals.
             */
            dryRun?: boolean;
            /**
             * Newest
             * @description In a dry run, the id of the last saved of what was counted.
             */
            newest?: string;
        };
        /** ErasedScope */
        ErasedScope: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Erased
             * @description The sum of the counts.
             */
            erased: number;
            counts: components["schemas"]["KindCounts"];
            /** Scope */
            scope: string;
            /** Dryrun */
            dryRun: boolean;
            /**
             * Scopes
             * @description For a prefix, how many are under it.
             */
            scopes?: number;
        };
        /** ErrorReply */
        ErrorReply: {
            /**
             * Ok
             * @default false
             * @constant
             */
            ok: false;
            /** Error */
            error: string;
            /**
             * Message
             * @description The cause, and what to do. Its wording may change.
             */
            message: string;
            /**
             * Field
             * @description The argument at fault. With `item`, one of that item's, or else the list.
             */
            field?: string;
            /**
             * Item
             * @description The place, from 0, of the list's item that was refused.
             */
            item?: number;
            /**
             * Hint
             * @description A command that mends it, or shows how to.
             */
            hint?: string;
            /**
             * Currentid
             * @description On a conflict, the version that is current.
             */
            currentId?: string;
        };
        /** Evidence */
        Evidence: {
            /**
             * State
             * @enum {string}
             */
            state: "off" | "not-applied" | "failed" | "ok";
            /**
             * Reason
             * @description Why it failed.
             */
            reason?: string;
            /**
             * Items
             * @description All of them, even those that top_k left no room for among the hits.
             */
            items?: components["schemas"]["Item"][];
            /**
             * Dropped
             * @description How many of the model's items failed a check or passed a limit.
             */
            dropped?: number;
            /**
             * Unread
             * @description How many matches were too much to send. A count may then fall short.
             */
            unread?: number;
        };
        /** ExplainedTurn */
        ExplainedTurn: {
            /** Id */
            id: string;
            /** Ref */
            ref?: string;
            /** Score */
            score?: number;
            /**
             * Seat
             * @description The place of its best passage among the matches.
             */
            seat?: number;
            /**
             * Matched
             * @description False for a turn that session expansion added.
             */
            matched: boolean;
        };
        /** ExportArguments */
        ExportArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read.
             */
            scope: string;
        };
        /** Exported */
        Exported: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation" | "turn";
            /** Id */
            id: string;
            /**
             * Scope
             * @description global, project:<slug> or user:<id>.
             */
            scope: string;
            /** Series */
            series?: string | null;
            /**
             * Follows
             * @description The memory before it in its series. A file says this by the order of its lines.
             */
            follows?: string | null;
            /** Source */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Saved At
             * Format: date-time
             */
            saved_at: string;
            /** Session Date */
            session_date?: string | null;
            /** Undated */
            undated?: boolean | null;
            /** Is Added */
            is_added?: true | null;
            /** Lasting */
            lasting?: boolean | null;
            /** Expires At */
            expires_at?: string | null;
            /** Retired At */
            retired_at?: string | null;
            /** Erased At */
            erased_at?: string | null;
            /** Path */
            path?: string | null;
            /** Title */
            title?: string | null;
            /** Subject */
            subject?: string | null;
            /** Predicate */
            predicate?: string | null;
            /** Object */
            object?: string | null;
            /** Speaker */
            speaker?: string | null;
            /** Ref */
            ref?: string | null;
            /** Via */
            via?: string | null;
            /** Paths */
            paths?: string[] | string | null;
            /** Text */
            text?: string | null;
            /**
             * Metadata
             * @description Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on.
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** Gap */
            gap?: number | null;
            /** Distilled */
            distilled?: boolean | null;
            /** Distilled From */
            distilled_from?: string[] | null;
            /** Corrects */
            corrects?: string | null;
            conflict?: components["schemas"]["Overruled"] | null;
            /** Rulings */
            rulings?: components["schemas"]["ExportedRuling"][] | null;
            /** Pins */
            pins?: components["schemas"]["ExportedPin"][] | null;
            /** Origins */
            origins?: components["schemas"]["ExportedOrigin"][] | null;
            /**
             * Imported
             * @description What versions 1 and 2 have in place of `origins`.
             */
            imported?: components["schemas"]["Mark"][] | null;
        };
        /** ExportedOrigin */
        ExportedOrigin: {
            /** Origin */
            origin: string;
            /** Pruned */
            pruned: boolean;
            /** Dated */
            dated: boolean;
            /** Is Last */
            is_last: boolean;
            /** Owned */
            owned: boolean;
        };
        /** ExportedPin */
        ExportedPin: {
            /** Pinned */
            pinned: boolean;
            /** Source */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Saved At
             * Format: date-time
             */
            saved_at: string;
        };
        /** ExportedRuling */
        ExportedRuling: {
            /** Id */
            id: string;
            /** Other */
            other: string;
            /**
             * Relation
             * @enum {string}
             */
            relation: "replaces" | "corrects" | "repeats" | "coexists" | "settles" | "proposes" | "forgets" | "reopens";
            /** Source */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Saved At
             * Format: date-time
             */
            saved_at: string;
        };
        /** ExportedSettings */
        ExportedSettings: {
            /**
             * Mask
             * @description Secrets and card numbers are masked in every write. True at first.
             */
            mask?: boolean | null;
            /**
             * Instructions
             * @description The application's own words for the distiller.
             */
            instructions?: string | null;
            /**
             * Keep Turns Days
             * @description Older turns are erased for good, and what was distilled from them stays. It needs the right to erase.
             */
            keep_turns_days?: number | null;
            /**
             * Max Passages
             * @description A write past this many is refused.
             */
            max_passages?: number | null;
        };
        /** Fact */
        Fact: {
            /** Id */
            id: string;
            /** Subject */
            subject: string;
            /** Predicate */
            predicate: string;
            /** Object */
            object: string;
            /** Statement */
            statement?: string;
            /**
             * Current
             * @description It holds now, or at as_of.
             */
            current: boolean;
            /**
             * Validfrom
             * Format: date-time
             */
            validFrom: string;
            /**
             * Validto
             * Format: date-time
             */
            validTo?: string;
            /** Source */
            source: string;
            /** Scope */
            scope: string;
            /** Writerconflict */
            writerConflict?: string;
            /**
             * Earlier
             * @description Values that it superseded, and that probably still hold.
             */
            earlier?: components["schemas"]["EarlierValue"][];
            /**
             * Correctedby
             * @description The ids of memories that correct part of it, newest first. read_memory gives them.
             */
            correctedBy?: string[];
        };
        /** FeedArguments */
        FeedArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Cursor
             * @description The last reply's nextCursor, or `now` to skip to the end. Default: the beginning.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description Default: 100.
             */
            limit?: number;
        };
        /** FeedReply */
        FeedReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Changes */
            changes: components["schemas"]["Change"][];
            /** Nextcursor */
            nextCursor: string;
            /** Hasmore */
            hasMore: boolean;
        };
        /** FilesArguments */
        FilesArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Files
             * @description From the top of the project.
             */
            files: string[];
            /**
             * Shown
             * @description The `passages` of this conversation's earlier replies.
             */
            shown?: string[];
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 600.
             */
            max_tokens?: number;
        };
        /** ForgetArguments */
        ForgetArguments: {
            /**
             * Topic
             * @description A few words for one subject, such as "my diabetes".
             */
            topic: string;
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Token
             * @description The list's. With it, the list is erased.
             */
            token?: string | null;
            /**
             * Keep
             * @description With `token`: ids in the list that are to stay.
             */
            keep?: string[] | string | null;
            /**
             * Limit
             * @description The most items in a page of the list. Default: 5000.
             */
            limit?: number;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** GrantArguments */
        GrantArguments: {
            /** Name */
            name: string;
            /**
             * Read
             * @description Scopes that it may read, prefixes such as project:acme-*, or * for all.
             */
            read?: string[] | string | null;
            /**
             * Write
             * @description Those that it may read and write.
             */
            write?: string[] | string | null;
            /**
             * Drop
             * @description Grants to take away first, spelled as they were given.
             */
            drop?: string[] | string | null;
            /**
             * Erase
             * @description Whether it may erase where it may write. Default: as it is.
             */
            erase?: boolean | null;
            /**
             * Admin
             * @description Whether it may do anything, anywhere. Default: as it is.
             */
            admin?: boolean | null;
        };
        /** GrantReply */
        GrantReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Agents */
            agents: components["schemas"]["Agent"][];
            /**
             * Warnings
             * @description Where the rights are not what they may seem, as when it was granted to read a scope that it also writes.
             */
            warnings?: string[];
        };
        /** Hit */
        Hit: {
            /**
             * Id
             * @description For a conversation, its best turn's.
             */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation";
            /** Reason */
            reason: string;
            /**
             * Score
             * @description Higher is closer. Comparable only within one reply.
             */
            score?: number;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Scope */
            scope: string;
            /** Notepath */
            notePath?: string;
            /**
             * Noteid
             * @description The conversation's id.
             */
            noteId?: string;
            /** Title */
            title?: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source: string;
            /** Text */
            text: string;
            /**
             * Subject
             * @description With `predicate` and `object`, on every fact.
             */
            subject?: string;
            /** Predicate */
            predicate?: string;
            /** Object */
            object?: string;
            /**
             * Statement
             * @description The sentence that a fact came from.
             */
            statement?: string;
            /**
             * Ended
             * @description The fact stopped holding, and `statement` says why.
             */
            ended?: boolean;
            /**
             * Pinned
             * @description It leads every get_context.
             */
            pinned?: boolean;
            /**
             * Lasting
             * @description It is worth knowing whatever the task, or has a sentence that is.
             */
            lasting?: boolean;
            /**
             * Truncated
             * @description Only part of this pinned memory fits max_tokens. read_memory gives it whole.
             */
            truncated?: boolean;
            /** Historical */
            historical?: boolean;
            /** @description Its newest correction. */
            replaced?: components["schemas"]["Replaced"];
            /**
             * Corrected
             * @description It has a correction that the filters leave out. read_memory gives it, by `noteId` for a conversation.
             */
            corrected?: boolean;
            /** @description A later memory that has likely outdated this one. Nobody has ruled on it. */
            newer?: components["schemas"]["Newer"];
            /**
             * Earlier
             * @description Values that this fact superseded, and that probably still hold. Nobody has ruled on them.
             */
            earlier?: components["schemas"]["EarlierValue"][];
            /**
             * Repeats
             * @description The ids of memories that say the same.
             */
            repeats?: string[];
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Writerconflict
             * @description This value replaced another agent's, and that agent has not answered.
             */
            writerConflict?: string;
            /** Turns */
            turns?: components["schemas"]["ExplainedTurn"][];
            /** Scoreparts */
            scoreParts?: {
                [key: string]: number;
            };
        };
        /** ImportReply */
        ImportReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Results */
            results: components["schemas"]["Result"][];
        };
        /** IndexState */
        IndexState: {
            /**
             * Stale
             * @description Something saved awaits its embedding, its comparison with the rest, or a text rebuild. Its words find it.
             */
            stale: boolean;
            /**
             * Pending
             * @description How many passages await embedding.
             */
            pending?: number;
        };
        /** InspectArguments */
        InspectArguments: {
            /** Id */
            id: string;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description The most turns on a page. Default: 100.
             */
            limit?: number;
            /**
             * Alone
             * @description Leave out its other versions, turns, corrections and decisions. Default: false.
             */
            alone?: boolean;
            /**
             * As Of
             * @description Also say which of its versions held then. A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
        };
        /** InspectReply */
        InspectReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation" | "turn";
            /** Scope */
            scope: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source?: string;
            /**
             * At
             * Format: date-time
             */
            at?: string;
            /**
             * Savedat
             * Format: date-time
             */
            savedAt?: string;
            /**
             * Firstsavedat
             * Format: date-time
             * @description For a later version of a document, when the first that is not retired was saved.
             */
            firstSavedAt?: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Current */
            current?: boolean;
            /**
             * Validto
             * Format: date-time
             * @description When it was, or will be, superseded, ruled outdated or expired.
             */
            validTo?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Pinned */
            pinned?: boolean;
            /** Retired */
            retired?: boolean;
            /**
             * Corrected
             * @description In a list: a later memory corrects part of it.
             */
            corrected?: boolean;
            /** Notepath */
            notePath?: string;
            /**
             * Noteid
             * @description A turn's conversation.
             */
            noteId?: string;
            /** Title */
            title?: string;
            /** Subject */
            subject?: string;
            /** Predicate */
            predicate?: string;
            /**
             * Object
             * @description Absent from a fact that records the end of a value.
             */
            object?: string;
            /** Writerconflict */
            writerConflict?: string;
            /** Speaker */
            speaker?: string;
            /** Ref */
            ref?: string;
            /** Via */
            via?: string;
            /**
             * Paths
             * @description Globs of the files that it was tied to.
             */
            paths?: string[];
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /** Text */
            text?: string;
            /**
             * Preview
             * @description Stands in for a long text. read_memory gives it whole.
             */
            preview?: string;
            /**
             * Truncated
             * @description A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens.
             */
            truncated?: boolean;
            /** Turns */
            turns?: components["schemas"]["InspectedTurn"][];
            /**
             * Entries
             * @description For the path daily/<date>.
             */
            entries?: components["schemas"]["Said"][];
            /**
             * Rulings
             * @description The ten newest that stand on it.
             */
            rulings?: components["schemas"]["Ruling"][];
            /**
             * Distilledfrom
             * @description The ids of the turns that a chat model drew it from.
             */
            distilledFrom?: string[];
            /**
             * Corrects
             * @description The document version or turn that this entry corrects.
             */
            corrects?: string;
            /**
             * Corrections
             * @description The current memories that replace or correct it, newest first.
             */
            corrections?: components["schemas"]["StoredMemory"][];
            /**
             * Morecorrections
             * @description How many older ones did not fit.
             */
            moreCorrections?: number;
            /**
             * History
             * @description Its 25 newest versions, this one included, or as many as fit.
             */
            history?: components["schemas"]["StoredMemory"][];
            /** Versions */
            versions?: number;
            /**
             * Nextcursor
             * @description Present while there is more text, or there are more turns.
             */
            nextCursor?: string;
            /** @description The version before this one, whole. */
            previous?: components["schemas"]["StoredMemory"];
            /** @description For a turn: a page of its conversation, which begins a few turns before it. */
            conversation?: components["schemas"]["Inspected"];
            /**
             * Decisions
             * @description The rulings and settlements that stand on it, and the latest on its other versions.
             */
            decisions: components["schemas"]["Decision"][];
            /**
             * Proposals
             * @description The versions that were only proposed to a pin's owner. They are stored as retired.
             */
            proposals?: string[];
            /**
             * Currentthen
             * @description The versions that held at `as_of`.
             */
            currentThen?: string[];
            /**
             * Lasting
             * @description For a fact or entry.
             */
            lasting?: boolean;
            /**
             * Lastingsentences
             * @description For a turn or a rules file: those that are guessed to be lasting.
             */
            lastingSentences?: string[];
            /**
             * Markedlasting
             * @description What someone said. Absent while it is a guess.
             */
            markedLasting?: boolean;
        };
        /** Inspected */
        Inspected: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation" | "turn";
            /** Scope */
            scope: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source?: string;
            /**
             * At
             * Format: date-time
             */
            at?: string;
            /**
             * Savedat
             * Format: date-time
             */
            savedAt?: string;
            /**
             * Firstsavedat
             * Format: date-time
             * @description For a later version of a document, when the first that is not retired was saved.
             */
            firstSavedAt?: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Current */
            current?: boolean;
            /**
             * Validto
             * Format: date-time
             * @description When it was, or will be, superseded, ruled outdated or expired.
             */
            validTo?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Pinned */
            pinned?: boolean;
            /** Retired */
            retired?: boolean;
            /**
             * Corrected
             * @description In a list: a later memory corrects part of it.
             */
            corrected?: boolean;
            /** Notepath */
            notePath?: string;
            /**
             * Noteid
             * @description A turn's conversation.
             */
            noteId?: string;
            /** Title */
            title?: string;
            /** Subject */
            subject?: string;
            /** Predicate */
            predicate?: string;
            /**
             * Object
             * @description Absent from a fact that records the end of a value.
             */
            object?: string;
            /** Writerconflict */
            writerConflict?: string;
            /** Speaker */
            speaker?: string;
            /** Ref */
            ref?: string;
            /** Via */
            via?: string;
            /**
             * Paths
             * @description Globs of the files that it was tied to.
             */
            paths?: string[];
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /** Text */
            text?: string;
            /**
             * Preview
             * @description Stands in for a long text. read_memory gives it whole.
             */
            preview?: string;
            /**
             * Truncated
             * @description A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens.
             */
            truncated?: boolean;
            /** Turns */
            turns?: components["schemas"]["InspectedTurn"][];
            /**
             * Entries
             * @description For the path daily/<date>.
             */
            entries?: components["schemas"]["Said"][];
            /**
             * Rulings
             * @description The ten newest that stand on it.
             */
            rulings?: components["schemas"]["Ruling"][];
            /**
             * Distilledfrom
             * @description The ids of the turns that a chat model drew it from.
             */
            distilledFrom?: string[];
            /**
             * Corrects
             * @description The document version or turn that this entry corrects.
             */
            corrects?: string;
            /**
             * Corrections
             * @description The current memories that replace or correct it, newest first.
             */
            corrections?: components["schemas"]["StoredMemory"][];
            /**
             * Morecorrections
             * @description How many older ones did not fit.
             */
            moreCorrections?: number;
            /**
             * History
             * @description Its 25 newest versions, this one included, or as many as fit.
             */
            history?: components["schemas"]["StoredMemory"][];
            /** Versions */
            versions?: number;
            /**
             * Nextcursor
             * @description Present while there is more text, or there are more turns.
             */
            nextCursor?: string;
        };
        /** InspectedTurn */
        InspectedTurn: {
            /** Id */
            id: string;
            /** Ref */
            ref?: string;
            /** Speaker */
            speaker?: string;
            /** Text */
            text: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Source */
            source: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Offset
             * @description How many characters of its text were on earlier pages.
             */
            offset?: number;
            /**
             * Continues
             * @description The rest of its text is on the next page.
             */
            continues?: boolean;
            /** Corrections */
            corrections?: components["schemas"]["StoredMemory"][];
            /** Morecorrections */
            moreCorrections?: number;
            /** Retired */
            retired: boolean;
        };
        /** IssueKeyArguments */
        IssueKeyArguments: {
            /** Agent */
            agent: string;
            /**
             * Scope
             * @description Narrows the key to this one scope, where it has the agent's rights and no more. The agent must have some.
             */
            scope?: string | null;
            /**
             * Label
             * @description Whose it is, or where it is used, for those who list keys.
             */
            label?: string | null;
            /**
             * Expires At
             * @description When it stops working. A bare date means that day's start. Default: never.
             */
            expires_at?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
        };
        /** IssuedKey */
        IssuedKey: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /** Agent */
            agent: string;
            /**
             * Scope
             * @description Present if it is narrowed.
             */
            scope?: string;
            /** Label */
            label?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /**
             * Key
             * @description It cannot be shown again.
             */
            key: string;
        };
        /** Item */
        Item: {
            /**
             * Text
             * @description In the model's words.
             */
            text: string;
            /**
             * Date
             * Format: date
             * @description When it happened, as the model read it, or else its source's day.
             */
            date?: string;
            /**
             * Quote
             * @description Word for word from the source.
             */
            quote: string;
            /** Sourceid */
            sourceId: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Historical */
            historical?: boolean;
            /** Correctedby */
            correctedBy?: string;
        };
        /** JudgeState */
        JudgeState: {
            /**
             * Model
             * @description That of any running service.
             */
            model?: string;
            /**
             * Dailycalls
             * @description The most for each scope.
             */
            dailyCalls?: number;
            /**
             * Callstoday
             * @description In these scopes, on this day in UTC.
             */
            callsToday: number;
            /** Inputtokenstoday */
            inputTokensToday: number;
            /** Outputtokenstoday */
            outputTokensToday: number;
            /**
             * Pending
             * @description The pairs, or for the distiller the conversations, that it has yet to read.
             */
            pending: number;
            /**
             * Message
             * @description What keeps it from working.
             */
            message?: string;
        };
        /** KeysReply */
        KeysReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Items */
            items: components["schemas"]["ListedKey"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
        };
        /** KindCounts */
        KindCounts: {
            /** Facts */
            facts: number;
            /** Entries */
            entries: number;
            /** Documents */
            documents: number;
            /** Conversations */
            conversations: number;
            /** Turns */
            turns: number;
        };
        /** ListAgentsArguments */
        ListAgentsArguments: {
            /**
             * Name
             * @description Only this one.
             */
            name?: string | null;
        };
        /** ListArguments */
        ListArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Where
             * @description Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not.
             */
            where?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path Prefix
             * @description Only notes whose path begins so.
             */
            path_prefix?: string | null;
            /**
             * Since
             * @description Only hits dated this day or later.
             */
            since?: string | null;
            /**
             * Until
             * @description Only hits dated this day or earlier.
             */
            until?: string | null;
            /** Kind */
            kind?: ("fact" | "entry" | "document" | "conversation")[] | ("fact" | "entry" | "document" | "conversation") | null;
            /**
             * Writer
             * @description Only what these agents saved.
             */
            writer?: string[] | string | null;
            /**
             * Retired
             * @description List what was retired, instead of what is current. Default: false.
             */
            retired?: boolean;
            /**
             * Words
             * @description Only what has all these words.
             */
            words?: string | null;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description Default: 50.
             */
            limit?: number;
            /**
             * Count Up To
             * @description Also count what matches, as `total`, stopping at this many. Default: 0.
             */
            count_up_to?: number;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
        };
        /** ListItem */
        ListItem: {
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /** Scope */
            scope: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source: string;
            /** Speaker */
            speaker?: string;
            /** Notepath */
            notePath?: string;
            /**
             * State
             * @enum {string}
             */
            state?: "retired" | "historical";
            /** Pinned */
            pinned?: boolean;
            /** Excerpt */
            excerpt: string;
            /** Why */
            why: string;
        };
        /** ListKeysArguments */
        ListKeysArguments: {
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description Default: 100.
             */
            limit?: number;
            /**
             * Agent
             * @description Only this agent's.
             */
            agent?: string | null;
            /**
             * Scope
             * @description Only those narrowed to this scope, and connectors that name it.
             */
            scope?: string | null;
        };
        /** ListReply */
        ListReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Items */
            items: components["schemas"]["StoredMemory"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
            /**
             * Total
             * @description How many match on all pages, or `count_up_to` if that is fewer.
             */
            total?: number;
        };
        /** ListedKey */
        ListedKey: {
            /** Id */
            id: string;
            /** Agent */
            agent: string;
            /**
             * Scope
             * @description Present if it is narrowed.
             */
            scope?: string;
            /** Label */
            label?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /**
             * Createdat
             * Format: date-time
             */
            createdAt: string;
            /** Expired */
            expired: boolean;
            /**
             * Lastusedat
             * Format: date-time
             * @description To within five minutes. Absent if no use was noted.
             */
            lastUsedAt?: string;
            /**
             * Read
             * @description Where it may now only read: its agent's rights, within its own limits.
             */
            read: string[];
            /**
             * Write
             * @description Where it may read and write.
             */
            write: string[];
            /** Erase */
            erase: boolean;
            /** Admin */
            admin: boolean;
            /**
             * Client
             * @description Present for a connector, with the next: the name that its OAuth client gave itself.
             */
            client?: string;
            /** Approvedby */
            approvedBy?: string;
        };
        /** Mark */
        Mark: {
            /** Origin */
            origin: string;
            /** Pruned */
            pruned: boolean;
        };
        /** MarkLastingArguments */
        MarkLastingArguments: {
            /**
             * Id
             * @description A fact, an entry or a turn.
             */
            id: string;
            /**
             * Lasting
             * @description For a turn, false keeps its sentences out of briefings, and true leaves them to the guess.
             */
            lasting: boolean;
        };
        /** MarkLastingReply */
        MarkLastingReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /** Lasting */
            lasting: boolean;
        };
        /** MaskArguments */
        MaskArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
            /**
             * Dry Run
             * @description Only list them. Default: false.
             */
            dry_run?: boolean;
            /**
             * Cursor
             * @description The last reply's `nextCursor`.
             */
            cursor?: string | null;
        };
        /** MaskReply */
        MaskReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Read
             * @description How many memories this page covered.
             */
            read: number;
            /** Memories */
            memories: components["schemas"]["MemoryWithSecrets"][];
            /**
             * Leftalone
             * @description How many more hold a secret, in scopes that have `mask: false`.
             */
            leftAlone: number;
            /** Nextcursor */
            nextCursor?: string;
        };
        /** MatchArguments */
        MatchArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Dry Run
             * @description Default: false.
             */
            dry_run?: boolean;
            /**
             * Restore Erased
             * @description Also save what was erased here. It needs the right to erase. Default: false.
             */
            restore_erased?: boolean;
            /**
             * Records
             * @description Each is checked by itself, so that a bad one does not stop the rest.
             */
            records: {
                [key: string]: unknown;
            }[];
            /** Origin */
            origin: string;
            /**
             * Total
             * @description How many notes the folder has. `records` is a sample of them.
             */
            total: number;
        };
        /** MatchReply */
        MatchReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Copyof
             * @description Pass it on in each of the folder's records.
             */
            copyOf: string[];
        };
        /** MemoryWithSecrets */
        MemoryWithSecrets: {
            /** Id */
            id: string;
            /** Scope */
            scope: string;
            /** Kind */
            kind: string;
            /**
             * Secrets
             * @description Their kinds, such as password.
             */
            secrets: string[];
        };
        /**
         * NamedFile
         * @description A file or folder that a memory takes to exist. Only a hook can tell whether it does.
         */
        NamedFile: {
            /** Id */
            id: string;
            /** Scope */
            scope: string;
            /** Path */
            path: string;
        };
        /** Newer */
        Newer: {
            /**
             * Id
             * @description A fact's, an entry's or a turn's.
             */
            id: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Source */
            source: string;
            /**
             * Confidence
             * @description From 0 to 1.
             */
            confidence: number;
            /**
             * Text
             * @description Present unless it is among the hits.
             */
            text?: string;
        };
        /** NoteArguments */
        NoteArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Metadata
             * @description Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on.
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path
             * @description The note's name in its scope, such as runbooks/deploy.md.
             */
            path: string;
            /** Markdown */
            markdown: string;
            /**
             * Session Date
             * @description The note's date. Default: its front matter's, or one in its file name.
             */
            session_date?: string | null;
            /**
             * Expires At
             * @description From then on this version is history (ISO 8601).
             */
            expires_at?: string | null;
            /**
             * Pinned
             * @description True: it leads every get_context. Default: as the version before.
             */
            pinned?: boolean | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * If Current
             * @description Save only if this id is the current version, or, given `none`, if the path is free.
             */
            if_current?: string | null;
        };
        /** NoteReply */
        NoteReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Proposed
             * @description It would change a memory that another agent pinned. That one stays current until the proposal is accepted.
             */
            proposed?: boolean;
            /**
             * Pinnedby
             * @description With `proposed`: who may accept it, besides an admin.
             */
            pinnedBy?: string;
            /**
             * Indexed
             * @description False: stored and findable by its words, with the embedding to follow.
             */
            indexed: boolean;
            /**
             * Warnings
             * @description Front matter that was not read as written, or an expiry that has passed. The note is saved all the same.
             */
            warnings?: string[];
            /** Id */
            id: string;
            /**
             * Action
             * @enum {string}
             */
            action: "store" | "supersede" | "backfill" | "nochange";
            /** Pinned */
            pinned?: boolean;
        };
        /** Overruled */
        Overruled: {
            /** Replaced */
            replaced: string;
            /** Settled At */
            settled_at?: string | null;
        };
        /** OverviewArguments */
        OverviewArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
            /**
             * Days
             * @description Of activity, up to and with today. Default: 30.
             */
            days?: number;
            /**
             * Offset
             * @description The last reply's nextOffset, for more of `scopes`. Default: 0.
             */
            offset?: number;
            /**
             * Limit
             * @description Default: 10.
             */
            limit?: number;
        };
        /** OverviewReply */
        OverviewReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Scopes
             * @description Those that hold memory, largest first.
             */
            scopes: components["schemas"]["ScopeSize"][];
            /**
             * Nextoffset
             * @description Present while there are more scopes.
             */
            nextOffset?: number;
            /**
             * Firstday
             * Format: date
             */
            firstDay: string;
            /**
             * Activity
             * @description For each UTC day and agent that changed something, in any of the scopes.
             */
            activity: components["schemas"]["DayOfActivity"][];
        };
        /** PinArguments */
        PinArguments: {
            /**
             * Id
             * @description A fact, an entry or a document.
             */
            id: string;
            /**
             * Pinned
             * @description False unpins. Default: true.
             */
            pinned?: boolean;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** PinReply */
        PinReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /**
             * Action
             * @enum {string}
             */
            action: "pin" | "unpin" | "nochange";
            /** Pinned */
            pinned: boolean;
        };
        /** PlainReply */
        PlainReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Text
             * @description With `format: "text"`: `id date writer [marks] > stored text`, and so on for each memory.
             */
            text: string;
        };
        /** PruneArguments */
        PruneArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Dry Run
             * @description Default: false.
             */
            dry_run?: boolean;
            /**
             * Restore Erased
             * @description Also save what was erased here. It needs the right to erase. Default: false.
             */
            restore_erased?: boolean;
            /** Origin */
            origin: string;
            /** Keep */
            keep: string[];
        };
        /** PruneReply */
        PruneReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Paths */
            paths: string[];
            /**
             * Pinned
             * @description These stay, because another agent pinned them.
             */
            pinned?: string[];
        };
        /** Read */
        Read: {
            /** Agent */
            agent: string;
            /** Operation */
            operation: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Ids
             * @description What the reply showed, in the scopes asked for. A turn's conversation is listed too.
             */
            ids: string[];
        };
        /** ReadArguments */
        ReadArguments: {
            /** Id */
            id?: string | null;
            /**
             * Path
             * @description Instead of an id: a hit's notePath.
             */
            path?: string | null;
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description The most turns or entries on a page. Default: 200.
             */
            limit?: number;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
        };
        /** ReadReply */
        ReadReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id?: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation" | "turn";
            /** Scope */
            scope: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source?: string;
            /**
             * At
             * Format: date-time
             */
            at?: string;
            /**
             * Savedat
             * Format: date-time
             */
            savedAt?: string;
            /**
             * Firstsavedat
             * Format: date-time
             * @description For a later version of a document, when the first that is not retired was saved.
             */
            firstSavedAt?: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Current */
            current?: boolean;
            /**
             * Validto
             * Format: date-time
             * @description When it was, or will be, superseded, ruled outdated or expired.
             */
            validTo?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Pinned */
            pinned?: boolean;
            /** Retired */
            retired?: boolean;
            /**
             * Corrected
             * @description In a list: a later memory corrects part of it.
             */
            corrected?: boolean;
            /** Notepath */
            notePath?: string;
            /**
             * Noteid
             * @description A turn's conversation.
             */
            noteId?: string;
            /** Title */
            title?: string;
            /** Subject */
            subject?: string;
            /** Predicate */
            predicate?: string;
            /**
             * Object
             * @description Absent from a fact that records the end of a value.
             */
            object?: string;
            /** Writerconflict */
            writerConflict?: string;
            /** Speaker */
            speaker?: string;
            /** Ref */
            ref?: string;
            /** Via */
            via?: string;
            /**
             * Paths
             * @description Globs of the files that it was tied to.
             */
            paths?: string[];
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /** Text */
            text?: string;
            /**
             * Preview
             * @description Stands in for a long text. read_memory gives it whole.
             */
            preview?: string;
            /**
             * Truncated
             * @description A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens.
             */
            truncated?: boolean;
            /** Turns */
            turns?: components["schemas"]["Said"][];
            /**
             * Entries
             * @description For the path daily/<date>.
             */
            entries?: components["schemas"]["Said"][];
            /**
             * Rulings
             * @description The ten newest that stand on it.
             */
            rulings?: components["schemas"]["Ruling"][];
            /**
             * Distilledfrom
             * @description The ids of the turns that a chat model drew it from.
             */
            distilledFrom?: string[];
            /**
             * Corrects
             * @description The document version or turn that this entry corrects.
             */
            corrects?: string;
            /**
             * Corrections
             * @description The current memories that replace or correct it, newest first.
             */
            corrections?: components["schemas"]["StoredMemory"][];
            /**
             * Morecorrections
             * @description How many older ones did not fit.
             */
            moreCorrections?: number;
            /**
             * History
             * @description Its 25 newest versions, this one included, or as many as fit.
             */
            history?: components["schemas"]["StoredMemory"][];
            /** Versions */
            versions?: number;
            /**
             * Nextcursor
             * @description Present while there is more text, or there are more turns.
             */
            nextCursor?: string;
        };
        /** ReadsArguments */
        ReadsArguments: {
            /**
             * Id
             * @description Only the reads that showed this memory.
             */
            id?: string | null;
            /**
             * Agent
             * @description Only this agent's.
             */
            agent?: string | null;
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description Default: 50.
             */
            limit?: number;
            /**
             * Each Agent Once
             * @description With `id`: only each agent's last read of it. Default: false.
             */
            each_agent_once?: boolean;
        };
        /** ReadsReply */
        ReadsReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Items */
            items: components["schemas"]["Read"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
        };
        /** Rebuild */
        Rebuild: {
            /** Model */
            model: string;
            /** Done */
            done: number;
            /** Total */
            total: number;
        };
        /** RecordsArguments */
        RecordsArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Dry Run
             * @description Default: false.
             */
            dry_run?: boolean;
            /**
             * Restore Erased
             * @description Also save what was erased here. It needs the right to erase. Default: false.
             */
            restore_erased?: boolean;
            /**
             * Records
             * @description Each is checked by itself, so that a bad one does not stop the rest.
             */
            records: {
                [key: string]: unknown;
            }[];
        };
        /** RelateArguments */
        RelateArguments: {
            /**
             * Id
             * @description A fact, entry, document or turn: the one that holds now.
             */
            id: string;
            /**
             * Other
             * @description Another of the same scope: the outdated one.
             */
            other?: string | null;
            /**
             * Others
             * @description Several, in place of `other`. If one is refused, none changes.
             */
            others?: string[] | string | null;
            /**
             * Relation
             * @enum {string}
             */
            relation: "replaces" | "corrects" | "repeats" | "coexists";
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** RelateReply */
        RelateReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Proposed
             * @description It would change a memory that another agent pinned. That one stays current until the proposal is accepted.
             */
            proposed?: boolean;
            /**
             * Pinnedby
             * @description With `proposed`: who may accept it, besides an admin.
             */
            pinnedBy?: string;
            /** Id */
            id: string;
            /** Other */
            other?: string;
            /** Others */
            others?: string[];
            /**
             * Relation
             * @enum {string}
             */
            relation: "replaces" | "corrects" | "repeats" | "coexists";
            /**
             * Action
             * @description nochange if every ruling already stood.
             * @enum {string}
             */
            action: "relate" | "nochange";
        };
        /** Relevance */
        Relevance: {
            /**
             * Relevant
             * @description False: nothing returned closely matches, and any hits are only the nearest.
             */
            relevant: boolean;
            /**
             * Similarity
             * @description The cosine of the closest match.
             */
            similarity?: number;
            /**
             * Message
             * @description Why it is false. Also says so if a scope that was read is empty, or a word was too common to search in full.
             */
            message?: string;
            /**
             * Unseen
             * @description The query's content words that nothing in the scopes read holds. At most ten.
             */
            unseen?: string[];
            /** @description The closest match, if it is a fact that top_k left no room for. */
            fact?: components["schemas"]["ClosestFact"];
        };
        /** RememberArguments */
        RememberArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Metadata
             * @description Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on.
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Statement
             * @description Alone, an entry in plain words. With a fact, the sentence that it came from.
             */
            statement?: string | null;
            /** Subject */
            subject?: string | null;
            /** Predicate */
            predicate?: string | null;
            /** Object */
            object?: string | null;
            /**
             * At
             * @description When it became true, or was said (ISO 8601). Default: now.
             */
            at?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Expires At
             * @description From then on it is history (ISO 8601).
             */
            expires_at?: string | null;
            /**
             * Pinned
             * @description True: it leads every get_context. Default: as the memory that it replaces.
             */
            pinned?: boolean | null;
            /**
             * Lasting
             * @description Worth knowing whatever the task: a standing rule, constraint or preference. Default: guessed.
             */
            lasting?: boolean | null;
            /**
             * Replaces
             * @description The ids of facts, entries, document versions or turns that this outdates or corrects.
             */
            replaces?: string[] | string | null;
            /**
             * Add
             * @description One more value of the fact, such as a second allergy. It ends none. Default: false.
             */
            add?: boolean;
            /**
             * Ended
             * @description With subject and predicate and no object: its values, or those in `replaces`, stopped holding. Default: false.
             */
            ended?: boolean;
            /**
             * If Current
             * @description Save only if this id is the current version, or, given `none`, if there is none.
             */
            if_current?: string | null;
            /**
             * Paths
             * @description Globs of the files that it is about, such as db/migrate/**. Default: as the memory that it replaces.
             */
            paths?: string[] | string | null;
            /**
             * Via
             * @description A free label for where this came from.
             */
            via?: string | null;
        };
        /** RememberItem */
        RememberItem: {
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Metadata
             * @description Your own fields: a JSON object of up to 16 KiB, which reads return and `where` filters on.
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Statement
             * @description Alone, an entry in plain words. With a fact, the sentence that it came from.
             */
            statement?: string | null;
            /** Subject */
            subject?: string | null;
            /** Predicate */
            predicate?: string | null;
            /** Object */
            object?: string | null;
            /**
             * At
             * @description When it became true, or was said (ISO 8601). Default: now.
             */
            at?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Expires At
             * @description From then on it is history (ISO 8601).
             */
            expires_at?: string | null;
            /**
             * Pinned
             * @description True: it leads every get_context. Default: as the memory that it replaces.
             */
            pinned?: boolean | null;
            /**
             * Lasting
             * @description Worth knowing whatever the task: a standing rule, constraint or preference. Default: guessed.
             */
            lasting?: boolean | null;
            /**
             * Replaces
             * @description The ids of facts, entries, document versions or turns that this outdates or corrects.
             */
            replaces?: string[] | string | null;
            /**
             * Add
             * @description One more value of the fact, such as a second allergy. It ends none. Default: false.
             */
            add?: boolean;
            /**
             * Ended
             * @description With subject and predicate and no object: its values, or those in `replaces`, stopped holding. Default: false.
             */
            ended?: boolean;
            /**
             * If Current
             * @description Save only if this id is the current version, or, given `none`, if there is none.
             */
            if_current?: string | null;
            /**
             * Paths
             * @description Globs of the files that it is about, such as db/migrate/**. Default: as the memory that it replaces.
             */
            paths?: string[] | string | null;
            /**
             * Via
             * @description A free label for where this came from.
             */
            via?: string | null;
        };
        /** RememberManyArguments */
        RememberManyArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
            /**
             * Items
             * @description Each has the arguments of remember.
             */
            items: components["schemas"]["RememberItem"][];
        };
        /** RememberManyReply */
        RememberManyReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Results
             * @description One for each item, in order.
             */
            results: components["schemas"]["RememberReply"][];
            /**
             * Truncated
             * @description The last results lack `similar` and `closed`, for want of room. list_reviews has the similar pairs.
             */
            truncated?: boolean;
            /**
             * Warnings
             * @description The kinds of secret that were masked.
             */
            warnings?: string[];
        };
        /** RememberReply */
        RememberReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Proposed
             * @description It would change a memory that another agent pinned. That one stays current until the proposal is accepted.
             */
            proposed?: boolean;
            /**
             * Pinnedby
             * @description With `proposed`: who may accept it, besides an admin.
             */
            pinnedBy?: string;
            /**
             * Indexed
             * @description False: stored and findable by its words, with the embedding to follow.
             */
            indexed: boolean;
            /** Warnings */
            warnings?: string[];
            /**
             * Id
             * @description Absent only when there was no value to end.
             */
            id?: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry";
            /**
             * Action
             * @enum {string}
             */
            action: "store" | "supersede" | "backfill" | "nochange";
            /**
             * Closed
             * @description The value that this one ended.
             */
            closed?: string;
            /** Closedid */
            closedId?: string;
            /** Pinned */
            pinned?: boolean;
            /**
             * Similar
             * @description Earlier, current memories that this one may outdate or repeat, likeliest first.
             */
            similar?: components["schemas"]["Similar"][];
            /**
             * Earlier
             * @description Values of this fact that are now history, but probably still hold.
             */
            earlier?: components["schemas"]["EarlierValue"][];
            /**
             * Message
             * @description What to do about them.
             */
            message?: string;
        };
        /** Replaced */
        Replaced: {
            /** By */
            by: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Source */
            source: string;
            /**
             * Others
             * @description The corrections of its other turns, where they are not among the hits.
             */
            others?: string[];
        };
        /** Rerank */
        Rerank: {
            /**
             * State
             * @enum {string}
             */
            state: "ok" | "off" | "failed";
            /**
             * Reason
             * @description Why it failed. The reply is then what `rerank: false` gives.
             */
            reason?: string;
        };
        /** RerankerState */
        RerankerState: {
            /** Model */
            model: string;
            /** Loaded */
            loaded: boolean;
            /**
             * Message
             * @description Why it could not be loaded, or why the last search went without it.
             */
            message?: string;
        };
        /** Result */
        Result: {
            /**
             * Outcome
             * @description erased: it was erased here, and stays so.
             * @enum {string}
             */
            outcome: "added" | "updated" | "unchanged" | "erased" | "skipped";
            /** Reason */
            reason?: string;
            /**
             * Path
             * @description Where the note is, if its own path holds one from elsewhere.
             */
            path?: string;
            /**
             * Timedout
             * @description It was skipped through no fault of its own, and may be sent again.
             */
            timedOut?: boolean;
            /**
             * Turns
             * @description How many were new.
             */
            turns?: number;
            /**
             * Erasedturns
             * @description How many were erased here, and stay so.
             */
            erasedTurns?: number;
            /**
             * Leftout
             * @description What chat messages held besides text, counted by its type, such as image_url or tool_calls.
             */
            leftOut?: {
                [key: string]: number;
            };
            /**
             * Clashes
             * @description The refs of turns that are stored with other text.
             */
            clashes?: string[];
            /**
             * Warnings
             * @description The kinds of secret that were masked.
             */
            warnings?: string[];
        };
        /** RetireReply */
        RetireReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id?: string;
            /** Kind */
            kind?: string;
            /**
             * Action
             * @enum {string}
             */
            action: "retire" | "restore" | "nochange";
            /**
             * Count
             * @description How many versions changed.
             */
            count: number;
            /**
             * Results
             * @description With `ids`, in place of `id` and `kind`: one for each, in order.
             */
            results?: components["schemas"]["Retired"][];
        };
        /** Retired */
        Retired: {
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /**
             * Action
             * @enum {string}
             */
            action: "retire" | "restore" | "nochange";
            /** Count */
            count: number;
        };
        /** RetrieveArguments */
        RetrieveArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /** Subject */
            subject: string;
            /** Predicate */
            predicate?: string | null;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
        };
        /** RetrieveReply */
        RetrieveReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Facts */
            facts: components["schemas"]["Fact"][];
            /**
             * Known
             * @description Whether any value of this subject is on file, current or not.
             */
            known: boolean;
            /** Closestsubjects */
            closestSubjects?: string[];
            /** Truncated */
            truncated?: boolean;
        };
        /** Review */
        Review: {
            /**
             * Type
             * @enum {string}
             */
            type: "similar" | "conflict" | "forget";
            /** Scope */
            scope: string;
            older: components["schemas"]["Summary"];
            newer: components["schemas"]["Summary"];
            /**
             * Relation
             * @description For a similar pair, what the newer probably does to the older.
             * @enum {string}
             */
            relation?: "replaces" | "repeats";
            /** Confidence */
            confidence?: number;
            /**
             * Maydecide
             * @description Present if you may not.
             * @constant
             */
            mayDecide?: false;
            /**
             * Proposed
             * @description For a conflict: the older is pinned and still current, and the newer is only proposed.
             */
            proposed?: boolean;
            /** Pinnedby */
            pinnedBy?: string;
            /** @description What a proposal would set besides its words. */
            terms?: components["schemas"]["Terms"];
            /**
             * Answered
             * @description For a conflict: the older had itself overwritten a value of the newer's writer.
             */
            answered?: boolean;
            /** @description For a conflict: today's value, if that is no longer the newer. */
            current?: components["schemas"]["Summary"];
            /**
             * Ended
             * @description For a conflict: the newer no longer holds, and nothing has taken its place.
             */
            ended?: boolean;
        };
        /** ReviewsArguments */
        ReviewsArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Cursor
             * @description The last reply's nextCursor.
             */
            cursor?: string | null;
            /**
             * Limit
             * @description Default: 50.
             */
            limit?: number;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
            /**
             * Include Answered
             * @description Also conflicts that an agent closed by overwriting in return. Default: false.
             */
            include_answered?: boolean;
            /**
             * Only Pairs
             * @description Default: false.
             */
            only_pairs?: boolean;
        };
        /** ReviewsReply */
        ReviewsReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Items */
            items: components["schemas"]["Review"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
        };
        /** RevokeKeyArguments */
        RevokeKeyArguments: {
            /**
             * Id
             * @description From issue_key or list_keys.
             */
            id: string;
        };
        /** RevokedAgent */
        RevokedAgent: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Name */
            name: string;
            /** Revoked */
            revoked: boolean;
        };
        /** RevokedKey */
        RevokedKey: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /** Revoked */
            revoked: boolean;
        };
        /** Rule */
        Rule: {
            /** Id */
            id: string;
            /** Text */
            text: string;
            /**
             * Notepath
             * @description The document that it came from.
             */
            notePath?: string;
        };
        /** RulesArguments */
        RulesArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
        };
        /** RulesReply */
        RulesReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Rules */
            rules: components["schemas"]["Rule"][];
        };
        /** Ruling */
        Ruling: {
            /** Id */
            id: string;
            /** Other */
            other: string;
            /**
             * Relation
             * @enum {string}
             */
            relation: "replaces" | "corrects" | "repeats" | "coexists";
            /** Source */
            source: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
        };
        /**
         * Said
         * @description A turn, or an entry of a day.
         */
        Said: {
            /** Id */
            id: string;
            /** Ref */
            ref?: string;
            /** Speaker */
            speaker?: string;
            /** Text */
            text: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Source */
            source: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Offset
             * @description How many characters of its text were on earlier pages.
             */
            offset?: number;
            /**
             * Continues
             * @description The rest of its text is on the next page.
             */
            continues?: boolean;
            /** Corrections */
            corrections?: components["schemas"]["StoredMemory"][];
            /** Morecorrections */
            moreCorrections?: number;
        };
        /** ScopeArguments */
        ScopeArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, or a prefix: user:acme/*.
             */
            scope: string;
            /**
             * Dry Run
             * @description Only count. Default: false.
             */
            dry_run?: boolean;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** ScopeSize */
        ScopeSize: {
            /** Scope */
            scope: string;
            /**
             * Passages
             * @description Without those of history.
             */
            passages: number;
            /** Changes */
            changes: number;
            /**
             * Changedat
             * Format: date-time
             */
            changedAt?: string;
        };
        /** SearchArguments */
        SearchArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Where
             * @description Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not.
             */
            where?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path Prefix
             * @description Only notes whose path begins so.
             */
            path_prefix?: string | null;
            /**
             * Since
             * @description Only hits dated this day or later.
             */
            since?: string | null;
            /**
             * Until
             * @description Only hits dated this day or earlier.
             */
            until?: string | null;
            /** Kind */
            kind?: ("fact" | "entry" | "document" | "conversation")[] | ("fact" | "entry" | "document" | "conversation") | null;
            /**
             * Writer
             * @description Only what these agents saved.
             */
            writer?: string[] | string | null;
            /**
             * Query
             * @description A question or topic, in natural language.
             */
            query: string;
            /**
             * Top K
             * @description The most passages and facts to return. Default: 50.
             */
            top_k?: number;
            /**
             * Include Weak
             * @description Fills top_k with matches far below the best too. Default: false.
             */
            include_weak?: boolean;
            /**
             * Ranked By
             * @description How to list the matches: newest first, or best first. They are always chosen by score. Default: "session_date".
             * @enum {string}
             */
            ranked_by?: "session_date" | "score";
            /**
             * Asked At
             * @description What time phrases in the query count from. Default: now.
             */
            asked_at?: string | null;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
            /**
             * Evidence
             * @description True forces the evidence pass, and false switches it off.
             */
            evidence?: boolean | null;
            /**
             * Rerank
             * @description False skips the reranker, if there is one. Default: true.
             */
            rerank?: boolean;
            /**
             * Explain
             * @description Adds each hit's score parts, and a conversation's turns. Default: false.
             */
            explain?: boolean;
            /**
             * Format
             * @description text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json".
             * @enum {string}
             */
            format?: "json" | "text";
            /**
             * Include Metadata
             * @description Adds each hit's metadata to a reply in text. JSON always has it. Default: false.
             */
            include_metadata?: boolean;
        };
        /** SearchRefusal */
        SearchRefusal: {
            /**
             * Ok
             * @default false
             * @constant
             */
            ok: false;
            /**
             * Error
             * @description semantic-unavailable or semantic-rebuilding.
             */
            error: string;
            /** Hits */
            hits: components["schemas"]["Hit"][];
            /** Message */
            message: string;
        };
        /** SearchReply */
        SearchReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Scope */
            scope: string;
            /**
             * Rankedby
             * @enum {string}
             */
            rankedBy: "session_date" | "score";
            /** Hits */
            hits: components["schemas"]["Hit"][];
            relevance: components["schemas"]["Relevance"];
            index: components["schemas"]["IndexState"];
            /**
             * Truncated
             * @description Something was dropped to fit max_tokens.
             */
            truncated?: boolean;
            /** @description A chat model's pass over the matches. Its items lead the hits, with the reason `evidence`. */
            evidence?: components["schemas"]["Evidence"];
            /** @description Present if a reranker is configured. */
            rerank?: components["schemas"]["Rerank"];
        };
        /** SettingsReply */
        SettingsReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Scope */
            scope: string;
            /** Language */
            language: string;
            /**
             * Rebuilding
             * @description Its text is being indexed again. Searches and writes go on meanwhile.
             */
            rebuilding: boolean;
            /** Distil */
            distil: boolean;
            /** Judge */
            judge: boolean;
            /** Mask */
            mask: boolean;
            /** Instructions */
            instructions?: string;
            /** Keepturnsdays */
            keepTurnsDays?: number;
            /** Maxpassages */
            maxPassages?: number;
            /**
             * Warnings
             * @description A secret was masked in the instructions.
             */
            warnings?: string[];
        };
        /** SettleArguments */
        SettleArguments: {
            /**
             * Id
             * @description The fact that carries the writerConflict, or the proposal.
             */
            id: string;
            /**
             * Keep
             * @enum {string}
             */
            keep: "current" | "replaced" | "proposed";
            /**
             * Include Answered
             * @description As in list_reviews. Default: false.
             */
            include_answered?: boolean;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** SettleReply */
        SettleReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Indexed
             * @description False: stored and findable by its words, with the embedding to follow.
             */
            indexed: boolean;
            /**
             * Warnings
             * @description Such as the kinds of secret that were masked. It is saved all the same.
             */
            warnings?: string[];
            /**
             * Id
             * @description The value that was kept. A replaced or proposed one is saved again, under a new id.
             */
            id: string;
            /**
             * Action
             * @constant
             */
            action: "settle";
        };
        /** Similar */
        Similar: {
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "turn" | "document";
            /**
             * Text
             * @description A long one is cut, and ends in …
             */
            text: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Source */
            source: string;
            /**
             * Relation
             * @description What the new memory probably does to this one.
             * @enum {string}
             */
            relation: "replaces" | "repeats";
            /**
             * Confidence
             * @description From 0 to 1.
             */
            confidence: number;
        };
        /** SnapshotArguments */
        SnapshotArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Dry Run
             * @description Default: false.
             */
            dry_run?: boolean;
            /**
             * Restore Erased
             * @description Also save what was erased here. It needs the right to erase. Default: false.
             */
            restore_erased?: boolean;
            /** Language */
            language?: string | null;
            /** @description The scope takes these and the language if it is still empty. The first result is then for them. */
            settings?: components["schemas"]["ExportedSettings"] | null;
            /** Writers */
            writers: components["schemas"]["Writer"][];
            /** Memories */
            memories: components["schemas"]["Exported"][];
        };
        /** StatusArguments */
        StatusArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "*".
             */
            scope?: string;
            /**
             * Cursor
             * @description The last reply's nextCursor, for more of `scopes`.
             */
            cursor?: string | null;
        };
        /** StatusReply */
        StatusReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Agent */
            agent: string;
            /**
             * Semantic
             * @description Whether search_memory can answer.
             */
            semantic: boolean;
            /**
             * Message
             * @description Why it cannot.
             */
            message?: string;
            /**
             * Hint
             * @description A command that mends that.
             */
            hint?: string;
            /**
             * Embeddingoff
             * @description PGRECALL_EMBEDDING is none, so no model is wanted.
             */
            embeddingOff?: boolean;
            /**
             * Model
             * @description The model that made the vectors in use.
             */
            model?: string;
            /** Dimensions */
            dimensions?: number;
            index: components["schemas"]["IndexState"];
            rebuild?: components["schemas"]["Rebuild"];
            textRebuild?: components["schemas"]["TextRebuild"];
            /** @description What guesses whether one memory outdates another. */
            classifier?: components["schemas"]["ClassifierState"];
            /** @description Present if a chat model rules on similar pairs. */
            judge?: components["schemas"]["JudgeState"];
            /** @description Present if one of these scopes has `distil` set. */
            distiller?: components["schemas"]["DistillerState"];
            /** @description Present if one is configured. */
            reranker?: components["schemas"]["RerankerState"];
            /**
             * Scopes
             * @description Up to 50 of those that hold memory, by name.
             */
            scopes: string[];
            /** Scopecount */
            scopeCount: number;
            /**
             * Nextcursor
             * @description Present while there are more scopes to list.
             */
            nextCursor?: string;
            /**
             * Languages
             * @description By scope, for those listed and up to 50 empty ones. English is left out.
             */
            languages?: {
                [key: string]: string;
            };
            /** @description Of current memory that you may read. */
            counts: components["schemas"]["Counts"];
            /**
             * Unreadable
             * @description Of the ten largest scopes, those in a language that the model cannot read.
             */
            unreadable?: string[];
            /** Warnings */
            warnings?: string[];
            /**
             * Warningcodes
             * @description One for each warning: model-mismatch, passages-refused, unreadable or old-pgvector.
             */
            warningCodes?: string[];
        };
        /** StoredMemory */
        StoredMemory: {
            /** Id */
            id?: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "document" | "conversation" | "turn";
            /** Scope */
            scope: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source?: string;
            /**
             * At
             * Format: date-time
             */
            at?: string;
            /**
             * Savedat
             * Format: date-time
             */
            savedAt?: string;
            /**
             * Firstsavedat
             * Format: date-time
             * @description For a later version of a document, when the first that is not retired was saved.
             */
            firstSavedAt?: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Current */
            current?: boolean;
            /**
             * Validto
             * Format: date-time
             * @description When it was, or will be, superseded, ruled outdated or expired.
             */
            validTo?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Pinned */
            pinned?: boolean;
            /** Retired */
            retired?: boolean;
            /**
             * Corrected
             * @description In a list: a later memory corrects part of it.
             */
            corrected?: boolean;
            /** Notepath */
            notePath?: string;
            /**
             * Noteid
             * @description A turn's conversation.
             */
            noteId?: string;
            /** Title */
            title?: string;
            /** Subject */
            subject?: string;
            /** Predicate */
            predicate?: string;
            /**
             * Object
             * @description Absent from a fact that records the end of a value.
             */
            object?: string;
            /** Writerconflict */
            writerConflict?: string;
            /** Speaker */
            speaker?: string;
            /** Ref */
            ref?: string;
            /** Via */
            via?: string;
            /**
             * Paths
             * @description Globs of the files that it was tied to.
             */
            paths?: string[];
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            };
            /** Text */
            text?: string;
            /**
             * Preview
             * @description Stands in for a long text. read_memory gives it whole.
             */
            preview?: string;
            /**
             * Truncated
             * @description A field ending in … was shortened, or a list was, or metadata was left out, to fit max_tokens.
             */
            truncated?: boolean;
        };
        /** Summary */
        Summary: {
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fact" | "entry" | "turn" | "document";
            /**
             * Text
             * @description A long one is cut, and ends in …
             */
            text: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /** Source */
            source: string;
        };
        /** Target */
        Target: {
            /**
             * Id
             * @description A conversation hit's id is one turn's; its noteId is the whole conversation's.
             */
            id?: string | null;
            /**
             * Ids
             * @description In place of `id`: up to 100. If one is refused, none changes.
             */
            ids?: string[] | string | null;
            /**
             * All Versions
             * @description Also every other value of the fact, version of the document, or rewording of the entry. Default: false.
             */
            all_versions?: boolean;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** Terms */
        Terms: {
            /**
             * At
             * Format: date-time
             */
            at?: string;
            /**
             * Expiresat
             * Format: date-time
             */
            expiresAt?: string;
            /** Add */
            add?: boolean;
            /** Lasting */
            lasting?: boolean;
            /** Statement */
            statement?: string;
            /** Paths */
            paths?: string;
            /** Metadata */
            metadata?: string;
            /**
             * Alsoreplaces
             * @description How many other memories it would replace.
             */
            alsoReplaces?: number;
        };
        /** TextArguments */
        TextArguments: {
            /**
             * Scope
             * @description global, project:<slug>, user:<id>, a prefix (user:*), a comma list, or * for all you may read. Default: "global".
             */
            scope?: string;
            /**
             * Include History
             * @description Also return superseded memory, labelled as such. Default: false.
             */
            include_history?: boolean;
            /**
             * As Of
             * @description Memory as it stood at this instant (ISO 8601). A bare date means the end of that day.
             */
            as_of?: string | null;
            /**
             * Timezone
             * @description IANA zone in which to read a time that has no offset. Default: "UTC".
             */
            timezone?: string;
            /**
             * Where
             * @description Only memory whose metadata matches, as in {"team": "web", "size": {"$gte": 3}}. Operators: $eq $ne $gt $gte $lt $lte $in $nin $contains $exists; $and $or $not.
             */
            where?: {
                [key: string]: unknown;
            } | null;
            /**
             * Path Prefix
             * @description Only notes whose path begins so.
             */
            path_prefix?: string | null;
            /**
             * Since
             * @description Only hits dated this day or later.
             */
            since?: string | null;
            /**
             * Until
             * @description Only hits dated this day or earlier.
             */
            until?: string | null;
            /** Kind */
            kind?: ("fact" | "entry" | "document" | "conversation")[] | ("fact" | "entry" | "document" | "conversation") | null;
            /**
             * Writer
             * @description Only what these agents saved.
             */
            writer?: string[] | string | null;
            /**
             * Query
             * @description Words, identifiers or "quoted phrases".
             */
            query: string;
            /**
             * Top K
             * @description Default: 20.
             */
            top_k?: number;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 16000.
             */
            max_tokens?: number;
            /**
             * Format
             * @description text: the same as plain lines, in far fewer tokens. What follows a > is stored text. Default: "json".
             * @enum {string}
             */
            format?: "json" | "text";
            /**
             * Include Metadata
             * @description Adds each hit's metadata to a reply in text. JSON always has it. Default: false.
             */
            include_metadata?: boolean;
        };
        /** TextRebuild */
        TextRebuild: {
            /**
             * Scopes
             * @description How many are not yet done. They can be searched meanwhile.
             */
            scopes: number;
        };
        /** TextReply */
        TextReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Scope */
            scope: string;
            /** Hits */
            hits: components["schemas"]["Hit"][];
            /** @description Only if a scope that was read is empty, or a word was too common to search in full. */
            relevance?: components["schemas"]["Relevance"];
            /** Truncated */
            truncated?: boolean;
        };
        /** TopicItem */
        TopicItem: {
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /** Scope */
            scope: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Session Date
             * Format: date
             */
            session_date?: string;
            /**
             * Source
             * @description The agent that saved it.
             */
            source: string;
            /** Speaker */
            speaker?: string;
            /** Notepath */
            notePath?: string;
            /**
             * State
             * @enum {string}
             */
            state?: "retired" | "historical";
            /** Pinned */
            pinned?: boolean;
            /** Excerpt */
            excerpt: string;
            /**
             * Why
             * @description It matches by `words` or `meaning`, is a `repeat` or a `source` turn of a match, is tied to one by a person's
             *     `request` to forget, is in a `conversation` that matches, was `distilled` from a listed turn, or is a conversation
             *     that would be `emptied`.
             * @enum {string}
             */
            why: "words" | "meaning" | "repeat" | "request" | "source" | "conversation" | "distilled" | "emptied";
        };
        /** TopicReply */
        TopicReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Erased
             * @description 0 for a list.
             */
            erased: number;
            counts: components["schemas"]["KindCounts"];
            /** Scope */
            scope: string;
            /**
             * Total
             * @description For a list, the sum of the counts, which cover all its pages.
             */
            total?: number;
            /**
             * Items
             * @description Empty once they are erased.
             */
            items: components["schemas"]["TopicItem"][];
            /**
             * Nextcursor
             * @description Present while there is more.
             */
            nextCursor?: string;
            /**
             * Token
             * @description Stands for the whole list. Absent if that is empty.
             */
            token?: string;
            /**
             * Message
             * @description Why the list may lack something.
             */
            message?: string;
        };
        /** Turn */
        Turn: {
            /**
             * Speaker
             * @description Also taken as `role`.
             */
            speaker: string;
            /**
             * Text
             * @description Also taken as `content`. A blank turn is skipped. Default: "".
             */
            text?: string;
            /**
             * At
             * @description When it was said (ISO 8601). Default: now.
             */
            at?: string | null;
            /**
             * Ref
             * @description Your own id for the turn, unique in its conversation.
             */
            ref?: string | null;
        };
        /** UnaskedArguments */
        UnaskedArguments: {
            /**
             * Scope
             * @description global, project:<slug> or user:<id>. Default: "global".
             */
            scope?: string;
            /**
             * Query
             * @description The user's prompt. With none, the reply is get_context's briefing.
             */
            query?: string | null;
            /**
             * Shown
             * @description The `passages` of this conversation's earlier replies.
             */
            shown?: string[];
            /**
             * Own Path
             * @description Where this conversation is saved. Its turns are left out.
             */
            own_path?: string | null;
            /**
             * Own Since
             * @description When it was last compacted. Its turns from before then are not left out.
             */
            own_since?: string | null;
            /**
             * Asked At
             * @description What time phrases in the prompt count from, such as the user's date. Default: today in UTC.
             */
            asked_at?: string | null;
            /**
             * Max Tokens
             * @description Bounds the whole reply. Default: 600.
             */
            max_tokens?: number;
        };
        /** UnaskedReply */
        UnaskedReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /**
             * Text
             * @description Lines as `format: "text"` writes them, with short ids and no writers. Empty if there is nothing to add.
             */
            text: string;
            /**
             * Ids
             * @description The memories in `text`.
             */
            ids: string[];
            /**
             * Passages
             * @description Each part of them, as `id:position`. Another section of a document may still be recalled later.
             */
            passages: string[];
            /**
             * Files
             * @description The files and folders that those memories take to exist.
             */
            files: components["schemas"]["NamedFile"][];
        };
        /** UndoArguments */
        UndoArguments: {
            /**
             * Id
             * @description One side of the pair or conflict.
             */
            id: string;
            /**
             * Other
             * @description The other side. Without it, the fact's last settlement is undone.
             */
            other?: string | null;
            /**
             * Relation
             * @description Undo only if this is still the ruling, with `id` and `other` as relate_memories was given them.
             */
            relation?: ("replaces" | "corrects" | "repeats" | "coexists") | null;
            /**
             * Request Id
             * @description Makes a retry safe: sending it again changes nothing and gets the first outcome.
             */
            request_id?: string | null;
        };
        /** UndoReply */
        UndoReply: {
            /**
             * Ok
             * @default true
             * @constant
             */
            ok: true;
            /** Id */
            id: string;
            /**
             * Action
             * @constant
             */
            action: "reopen";
        };
        /** Writer */
        Writer: {
            /**
             * Kind
             * @description Default: "agent".
             * @constant
             */
            kind?: "agent";
            /** Name */
            name: string;
            /** Revoked At */
            revoked_at?: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
