#!/bin/bash
# Fails if lib/NAME.txt says so, or if it is told to.
echo "arguments: $*"
[[ $* != *--fail* ]] && ! grep -qs fail "lib/$1.txt"
