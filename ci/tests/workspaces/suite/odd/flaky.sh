#!/bin/bash
# Fails until the file $1 exists, and makes it.
[[ -e $1 ]] && exit 0
touch "$1"
echo "the first attempt fails"
exit 1
