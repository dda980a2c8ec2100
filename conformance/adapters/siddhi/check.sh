#!/bin/sh
# Checks both semantics against the real Siddhi. Needs Go, JDK 25 and Maven 3.10.
# With --write-known, it rewrites the two lists instead. Each remark must then be the name of a deviation.
set -eu
cd "$(dirname "$0")/../../.."
adapter_directory=conformance/adapters/siddhi
binary_directory=$(mktemp -d)
trap 'rm -rf "$binary_directory"' EXIT
go build -o "$binary_directory/" ./cmd/simulate ./cmd/simulate/internal/differential
option=${1-}

# check_list runs conform with the known list $1. The other arguments go to conform.
check_list() {
	list=$adapter_directory/$1
	new_list=$binary_directory/$1
	shift
	if [ "$option" != --write-known ]; then
		"$binary_directory/simulate" conform --engine siddhi --known "$list" "$@"
		return
	fi
	"$binary_directory/simulate" conform --engine siddhi --known "$list" --write-known "$new_list" "$@" || [ -f "$new_list" ]
	# A new entry for a scenario in deviations gets the scenario's name as its remark.
	sed -E 's,^(deviations/([a-z0-9-]+) +)[a-z]+:.*,\1\2,' "$new_list" >"$list"
}

check_list known.txt
check_list known-siddhi.txt --checks 15 --semantics siddhi
if [ "$option" = --write-known ]; then
	exit
fi
# Maven Central does not have the unique and throttler extensions, so their scenarios need --engine-jar.
grep -rLE 'unique:|throttler:' --include='*.toml' conformance/suite/testdata "$adapter_directory/testdata" | sort |
	xargs "$binary_directory/simulate" run --engine siddhi
"$binary_directory/differential" -cases 2000
