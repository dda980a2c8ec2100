#!/usr/bin/env bash
# Checks at full size that input past each limit produces an error that names it, within 1 GiB and 10 seconds.
# It needs GNU time and timeout. Usage: conformance/bench/limits.sh [path of simulate]
set -u

work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
if (($#)); then
  cp "$1" "$work_directory/simulate" || exit 2
else
  go build -C "$(dirname "$0")" -o "$work_directory/simulate" ../../cmd/simulate || exit 2
fi
cd "$work_directory" || exit 2

max_seconds=10
max_kib=$((1024 * 1024))
mib=$((1024 * 1024))
passed_count=0
failed_count=0

# expect_rejection DESCRIPTION PATTERN ARGS...: simulate ARGS must exit 2 in time, with PATTERN in its standard error.
expect_rejection() {
  local description=$1 pattern=$2 status seconds kib verdict=ok
  shift 2
  env time -o usage -f '%e %M' timeout "$max_seconds" ./simulate "$@" >/dev/null 2>stderr
  status=$?
  read -r seconds kib < <(tail -n 1 usage)
  if ((status != 2 || kib > max_kib)) || ! grep -qE -- "$pattern" stderr; then
    verdict=FAIL
  fi
  printf '%-4s  %-48s %5s s %5d MiB\n' "$verdict" "$description" "$seconds" $((kib / 1024))
  if [[ $verdict == ok ]]; then
    passed_count=$((passed_count + 1))
  else
    failed_count=$((failed_count + 1))
    printf '      expected status 2 and /%s/, got status %d: %s\n' "$pattern" "$status" "$(head -c 300 stderr)"
  fi
}

# repeat_character CHARACTER COUNT
repeat_character() { head -c "$2" /dev/zero | tr '\0' "$1"; }

streams='define stream S (v long); define stream T (v long);'
single_step='{ at = 0, send.S = [1] }'

# write_scenario QUERIES STEPS [KEYS] writes s.toml, which checks O.
write_scenario() {
  printf "app = '''\n%s\n%s\n'''\ncheck = ['O']\n%s\ntimeline = [%s]\n" "$streams" "$1" "${3-}" "$2" >s.toml
}

repeat_character '#' $((64 * mib + 1)) >big.toml
expect_rejection "a scenario file of over 64 MiB" "limit of 64 MiB" run big.toml
mv big.toml big.md
expect_rejection "a Markdown page of over 64 MiB" "limit of 64 MiB" run big.md
write_scenario "from S insert into O; --$(repeat_character x $((4 * mib)))" "$single_step"
expect_rejection "app text of over 4 MiB" "limit of 4 MiB" run s.toml
expect_rejection "an app file with no end" "limit of 4 MiB" init /dev/zero

write_scenario "from S[$(repeat_character '(' 1000000)true$(repeat_character ')' 1000000)] insert into O;" "$single_step"
expect_rejection "a million nested parentheses" "256" run s.toml
write_scenario "from S select $(repeat_character + 1000000 | sed 's/+/v+/g')v as w insert into O;" "$single_step"
expect_rejection "a sum of a million terms" "limit" run s.toml
{ printf 'timeline = ' && repeat_character '[' $((60 * mib)); } >s.toml
expect_rejection "deeply nested TOML" "256" run s.toml
repeat_character '>' $((60 * mib)) >big.md
expect_rejection "deeply nested Markdown" "256" run big.md

write_scenario "from S insert into C0; $(seq 0 998 | awk '{ print "from C" $1 " insert into C" $1 + 1 ";" }') from C999 insert into O;" "$single_step"
expect_rejection "a chain of 1,001 queries" "limit of 1000" run s.toml
write_scenario "from S insert into T; from T insert into S; from S insert into O;" "$single_step"
expect_rejection "an endless cycle" "limit of 1000.*S -> T -> S" run s.toml
write_scenario "define stream U (s string); from U select str:concat(s, s) as s insert into U; from U[false] insert into O;" '{ at = 0, send.U = ["x"] }'
expect_rejection "a cycle that doubles a string" "limit of 4 MiB" run s.toml

write_scenario "from S insert into O;" '{ at = 0, send.S = [1], every = "1ms", count = 1000000000000 }'
expect_rejection "count = 1000000000000" "max-events" run s.toml
write_scenario "from S output snapshot every 1 millisec insert into O;" "$single_step" "until = 2070-01-01"
expect_rejection "a SNAPSHOT every millisecond for a century" "max-events" run s.toml
expect_rejection "the same under show" "max-events" show s.toml
repeated_step='{ at = 0, send = { S = [1], T = [2] }, every = "1ms", count = 20000 }'
write_scenario "from S#window.time(1 day) join T#window.time(1 day) select S.v insert into O;" "$repeated_step"
expect_rejection "a join that multiplies rows" "max-events" run s.toml
write_scenario "from S#window.timeBatch(1 day) join T#window.timeBatch(1 day) select S.v insert into O;" "$repeated_step"
expect_rejection "a join that multiplies rows in one chunk" "max-events" run s.toml
write_scenario "from S[v < 40] select v + 1 as v insert into T; from T insert into S; from T insert into S; from T insert into O;" "$single_step"
expect_rejection "a cycle that doubles rows in one instant" "max-events" run s.toml

write_scenario "define aggregation A from S select count() as n aggregate every sec; from S[v < 0] join A within 1L, 2L per 'sec' select n insert into O;" \
  '{ at = 0, send.S = [1], every = "1s", count = 10000000 }'
expect_rejection "an aggregation with 10 million buckets" "aggregation A" run s.toml

write_scenario "from S insert into O;" '{ at = 253402300800000, send.S = [1] }'
expect_rejection "an instant in the year 10000" "9999" run s.toml
write_scenario "from S#window.timeBatch(9223372036854775807L) insert into O;" "$single_step"
expect_rejection "a deadline past the year 9999" "9999" run s.toml

echo "$streams from S insert into O;" >app.sql
{ echo time,v && repeat_character 1 $((16 * mib + 1)); } >log
expect_rejection "a log's record of over 16 MiB" "limit of 16 MiB" replay app.sql --input S=log
{ echo time,v && repeat_character 1 $((1024 * mib)); } | gzip >log
expect_rejection "a gzip file that expands a thousandfold" "limit of 16 MiB" replay app.sql --input S=log
{ echo time,v && repeat_character '\n' $((1024 * mib)); } | gzip >log
expect_rejection "the same, of empty lines" "16 MiB" replay app.sql --input S=log
{ printf '{"time": 1, "v": ' && repeat_character '[' $((15 * mib)); } >log
expect_rejection "deeply nested JSON in a log" "256" replay app.sql --input S=log
echo "$streams from S output snapshot every 1 millisec insert into O;" >app.sql
printf 'time,v\n0,1\n' >log
expect_rejection "a replay that drains for a century" "max-events" replay app.sql --input S=log --until 2070-01-01

write_scenario "from S insert into O;" "$single_step"
expect_rejection "an engine's line of over 256 MiB" "256 MiB" run s.toml --engine "cat /dev/zero"
expect_rejection "a request of over 256 MiB" "256 MiB" engine </dev/zero
{ printf '{"id": 1, "rows": ' && repeat_character '[' $((100 * mib)) && echo; } >response
expect_rejection "deeply nested JSON from an engine" "depth" run s.toml --engine "cat response -"
expect_rejection "an engine that never responds" "timeout" run s.toml --engine "sleep 60" --timeout 1s

echo "$passed_count passed, $failed_countfailed"
((failed_count == 0))
