package deviation

const tablesArea = "Tables"

// The deviations of tables. They apply to the tables that Siddhi keeps in memory.
var (
	UpsertOverwrites = register(Deviation{
		Name: "upsert-overwrites", Area: tablesArea,
		Construct:  "`UPDATE OR INSERT` whose `ON` is an equality on the primary key",
		Siddhi:     "stores the output row under that row's key, and ignores `SET`",
		Documented: "applies `SET` to the row that `ON` matches",
		Rewrite:    "Compute the whole new row in a `LEFT OUTER JOIN` with the table, and upsert it without `SET`.",
	})
	KeyedSetNull = register(Deviation{
		Name: "keyed-set-null", Area: tablesArea,
		Construct:  "a `SET` that reads the stored row of a table with a key or an index",
		Siddhi:     "reads nulls",
		Documented: "reads the stored row",
		Rewrite:    "Join the table, compute the new value in the select list, and let `SET` read only output attributes.",
	})
	KeyedDelete = register(Deviation{
		Name: "keyed-delete", Area: tablesArea,
		Construct:  "`DELETE` on a key or an index `AND` another attribute, or on an index with `!=`",
		Siddhi:     "deletes nothing under `AND`; under `!=`, throws after it deletes the last row",
		Documented: "deletes the matching rows",
		Rewrite:    "Join the table on the whole condition, and delete on the key alone.",
	})
	SetOrder = register(Deviation{
		Name: "set-order", Area: tablesArea,
		Construct:  "a `SET` that reads an attribute which it also assigns",
		Siddhi:     "assigns in column order, so later assignments read new values",
		Documented: "reads only old values",
		Rewrite:    "Join the table, select the old values, and let `SET` read only output attributes.",
	})
	SetType = register(Deviation{
		Name: "set-type", Area: tablesArea,
		Construct:  "a `SET` of a number of another type, for a key, an indexed attribute or an attribute that a condition on the table compares",
		Siddhi:     "stores the number without a conversion, and throws when a condition or an index compares it with a number of the attribute's type",
		Documented: "converts the number",
		Rewrite:    "Convert the value to the attribute's type: `SET T.total = convert(n, 'long')`.",
	})
	LostInserts = register(Deviation{
		Name: "lost-inserts", Area: tablesArea,
		Construct:  "`DELETE` of the newest row of a table with no key and no index",
		Siddhi:     "loses all later insertions, until the table is empty or its last row is updated",
		Documented: "stores them",
		Rewrite:    "Add a `@PrimaryKey` to the table.",
	})
	DeferredInsert = register(Deviation{
		Name: "deferred-insert", Area: tablesArea,
		Construct:  "`UPDATE OR INSERT` of a chunk of several rows, on a condition other than the primary key",
		Siddhi:     "inserts at the end of the chunk, so a row that matches an older row does not update the new ones",
		Documented: "lets each row see the insertions before it",
		Rewrite:    "Upsert on an equality with the primary key.",
	})
	NullKey = register(Deviation{
		Name: "null-key", Area: tablesArea,
		Construct:  "a null that is stored in, or compared with, a primary key or an index; a null `bool` as a condition on such a table",
		Siddhi:     "throws for an index, a numeric key or a condition, and otherwise matches null with null",
		Documented: "stores the null, and matches it with nothing",
		Rewrite:    "Filter out null keys before the table: `[not (k is null)]`.",
	})
	KeyType = register(Deviation{
		Name: "key-type", Area: tablesArea,
		Construct:  "a primary key or an index that is compared with a number of another type",
		Siddhi:     "throws, or compares a composite key as text; it also distinguishes -0.0 from 0.0",
		Documented: "compares the numbers by value",
		Rewrite:    "Convert the value to the attribute's type: `convert(n, 'long')`.",
	})
	KeyOrder = register(Deviation{
		Name: "key-order", Area: tablesArea,
		Construct:  "a join that matches several rows of a table with a numeric primary key",
		Siddhi:     "pairs them in key order",
		Documented: "pairs them in insertion order",
		Rewrite:    "Select the key, and add `ORDER BY` on it.",
	})
	CompositeKey = register(Deviation{
		Name: "composite-key", Area: tablesArea,
		Construct:  "an equality on each attribute of a composite primary key",
		Siddhi:     "throws if `@PrimaryKey` lists the attributes out of the table's order, and rejects a further comparison of one of them",
		Documented: "evaluates the condition",
		Rewrite:    "List the key in the table's order, and write further comparisons on an expression: `T.v + 0 <= v`.",
	})
	StaleIndex = register(Deviation{
		Name: "stale-index", Area: tablesArea,
		Construct:  "an update of a primary key, or a table with an `@Index`",
		Siddhi:     "can leave a row under its old key; an `@Index` keeps updated, replaced and rejected rows after their removal, and merges equal rows with one timestamp",
		Documented: "finds each row by its present values",
		Rewrite:    "Keep only the primary key, and change a key with a `DELETE` and an `INSERT`.",
	})
	KeyedIn = register(Deviation{
		Name: "keyed-in", Area: tablesArea,
		Construct:  "`IN` with `<=`, `>=` or `!=` on a primary key or an index",
		Siddhi:     "swaps `<=` and `>=`, tests for two distinct keys under `!=`, and ignores the table if the condition does not read it",
		Documented: "tests whether a row satisfies the condition",
		Rewrite:    "Compare an expression instead of the attribute: `T.v + 0 <= v`.",
	})
	KeyedCall = register(Deviation{
		Name: "keyed-call", Area: tablesArea,
		Construct:  "a function without arguments in a condition on a table with a key or an index",
		Siddhi:     "rejects the worker",
		Documented: "evaluates the condition",
		Rewrite:    "Select the function's result as an attribute first, and use that attribute in the condition.",
	})
	HavingIn = register(Deviation{
		Name: "having-in", Area: tablesArea,
		Construct:  "an output attribute under `IN` in `HAVING`",
		Siddhi:     "reads the input attribute with that name, and rejects the worker if there is none",
		Documented: "reads the output attribute",
		Rewrite:    "Insert the rows into a stream, and apply `IN` in a filter on that stream.",
	})
	JoinedIn = register(Deviation{
		Name: "joined-in", Area: tablesArea,
		Construct:  "`IN` in a join or a pattern, or in the `ON` or `SET` of a table change",
		Siddhi:     "throws, and loses the chunk. With `IN` in a pattern's filter, it does not load the worker",
		Documented: "evaluates it",
		Rewrite:    "Apply `IN` in a filter on a single stream, before or after that query.",
	})
)
