#!/bin/sh
# Serves the engine protocol from Siddhi, after building the adapter if it is not up to date.
# Needs JDK 25 and Maven. simulate --engine siddhi does the same without a checkout.
set -eu
adapter_directory=$(cd "$(dirname "$0")" && pwd)
build_stamp=$adapter_directory/target/built

if [ ! -e "$build_stamp" ] || [ -n "$(find "$adapter_directory/pom.xml" "$adapter_directory/src" -newer "$build_stamp")" ]; then
	rm -rf "$adapter_directory/target"
	# The standard streams belong to the protocol.
	if ! log=$(mvn --batch-mode --quiet --file "$adapter_directory/pom.xml" compiler:compile dependency:copy-dependencies </dev/null 2>&1); then
		printf '%s\n' "$log" >&2
		exit 2
	fi
	touch "$build_stamp"
fi
# Use the same JDK as Maven.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC -cp "$adapter_directory/target/classes:$adapter_directory/target/dependency/*" Main "$@"
