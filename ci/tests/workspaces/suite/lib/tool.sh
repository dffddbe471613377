#!/bin/bash
echo "the tool exits with $1"
exit "$1"
