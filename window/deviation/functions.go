package deviation

const functionsArea = "Functions and values"

// The deviations of functions and values.
var (
	NegativeMaximum = register(Deviation{
		Name: "negative-maximum", Area: functionsArea,
		Construct:  "`maximum` or `minimum` of several arguments",
		Siddhi:     "compares doubles, starting from the smallest positive one or the largest one, so a `maximum` is never negative, only nulls return a number, and a `long` above 2^53 is rounded",
		Documented: "returns the largest or smallest non-null argument",
		Rewrite:    "Write `ifThenElse(a > b, a, b)` for `maximum(a, b)`, with `default` around an argument that can be null.",
	})
	LongFloatEquality = register(Deviation{
		Name: "long-float-equality", Area: functionsArea,
		Construct:  "`==` or `!=` between a `long` and a `float`",
		Siddhi:     "compares both operands as doubles",
		Documented: "promotes the `long` to `float`, as for every other operator",
		Rewrite:    "Convert the `long` explicitly: `convert(a, 'float') == b`.",
	})
	UTF16Length = register(Deviation{
		Name: "utf16-length", Area: functionsArea,
		Construct:  "`str:length` or `str:substr` of text with a character above U+FFFF, such as an emoji",
		Siddhi:     "counts UTF-16 code units, so such a character counts as two and can be cut in half",
		Documented: "counts code points",
		Rewrite:    "Replace such characters first: `str:replaceAll(s, '[^\\x00-\\uFFFF]', '?')`.",
	})
	SpecialCasing = register(Deviation{
		Name: "special-casing", Area: functionsArea,
		Construct:  "`str:upper`, `str:lower` or `str:equalsIgnoreCase` of a letter with special casing",
		Siddhi:     "upper-cases `ß` to `SS`, lower-cases a final `Σ` to `ς`, and takes `İ` and `ı` for forms of `i`",
		Documented: "maps each code point to one code point",
		Rewrite:    "Replace such letters first: `str:upper(str:replaceAll(s, 'ß', 'ss'))`.",
	})
	AdjacentEmptyMatch = register(Deviation{
		Name: "adjacent-empty-match", Area: functionsArea,
		Construct:  "`str:replaceAll` or `str:split` with a regular expression that can match the empty string",
		Siddhi:     "finds an empty match directly after another match",
		Documented: "skips that empty match",
		Rewrite:    "Require at least one character: write `a+` for `a*`.",
	})
	JavaNumberSyntax = register(Deviation{
		Name: "java-number-syntax", Area: functionsArea,
		Construct:  "`convert` of a string to a number, or a `math:parse` function",
		Siddhi:     "also accepts a type suffix (`1f`, `2d`), hexadecimal floating-point notation, and non-ASCII digits in an integer",
		Documented: "accepts only decimal notation in ASCII digits",
		Rewrite:    "Convert only a decimal string: `convert(str:substr(s, '^[-+0-9.eE]+$'), 'double')`.",
	})
	UncheckedCast = register(Deviation{
		Name: "unchecked-cast", Area: functionsArea,
		Construct:  "`cast` of a value that has another type",
		Siddhi:     "passes the value on, so arithmetic, text functions and the output accept it",
		Documented: "reports a fault",
		Rewrite:    "Write `convert(a, 'type')`, or `convert(convert(a, 'string'), 'type')` for an `object`.",
	})
	ComputedDefault = register(Deviation{
		Name: "computed-default", Area: functionsArea,
		Construct:  "`default` whose second argument is not a literal",
		Siddhi:     "does not load the worker",
		Documented: "accepts any expression",
		Rewrite:    "Write `coalesce(a, b)`.",
	})
	DateWithoutPattern = register(Deviation{
		Name: "date-without-pattern", Area: functionsArea,
		Construct:  "`time:date` with one argument",
		Siddhi:     "does not load the worker",
		Documented: "uses the default pattern",
		Rewrite:    "Pass the pattern: `time:date(s, 'yyyy-MM-dd HH:mm:ss.SSS')`.",
	})
	NullDateIsNow = register(Deviation{
		Name: "null-date-is-now", Area: functionsArea,
		Construct:  "`time:timestampInMilliseconds` of a null, without a pattern",
		Siddhi:     "returns the current time",
		Documented: "returns null",
		Rewrite:    "Test for null first: `ifThenElse(s IS NULL, -1L, time:timestampInMilliseconds(s))`.",
	})
	LowerCaseUnit = register(Deviation{
		Name: "lower-case-unit", Area: functionsArea,
		Construct:  "`time:dateAdd` of milliseconds, with a unit that is not in upper case",
		Siddhi:     "adds nothing",
		Documented: "ignores the case of the unit",
		Rewrite:    "Write the unit in upper case: `'DAY'`.",
	})
	StrictDateParsing = register(Deviation{
		Name: "strict-date-parsing", Area: functionsArea,
		Construct:  "a date string with a name in another letter case, a number padded with spaces, or an hour above 23",
		Siddhi:     "throws on the name and the spaces, and takes the hour modulo 24",
		Documented: "accepts them, and carries the hour into the next day",
		Rewrite:    "Normalize the string first, as in `str:replaceAll(s, ' +', ' ')`, or filter out such dates.",
	})
	ISOOffsetPattern = register(Deviation{
		Name: "iso-offset-pattern", Area: functionsArea,
		Construct:  "`XXX` in a date pattern",
		Siddhi:     "throws on every non-null date",
		Documented: "formats `Z`, and parses `Z` or an offset such as `+05:30`",
		Rewrite:    "Write `ZZ` in the pattern, and parse `str:replaceAll(s, 'Z$', '+00:00')`.",
	})
	JulianCalendar = register(Deviation{
		Name: "julian-calendar", Area: functionsArea,
		Construct:  "a date before 15 October 1582",
		Siddhi:     "uses the Julian calendar",
		Documented: "uses the Gregorian calendar for all dates",
		Rewrite:    "Filter out such dates before the call.",
	})
	UnboundedYear = register(Deviation{
		Name: "unbounded-year", Area: functionsArea,
		Construct:  "a date outside the years 1 to 9999",
		Siddhi:     "computes with it",
		Documented: "reports a fault",
		Rewrite:    "Filter out such dates before the call.",
	})
)
