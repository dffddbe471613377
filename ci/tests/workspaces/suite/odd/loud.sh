#!/bin/bash
# Fails with a log of 1 GiB, half of it in one line, and with XML that holds a quarter of that.
{
  echo '<testsuite><testcase name="loud"><failure>'
  yes 'a line of the failure' | head -c 256M
  echo '</failure></testcase></testsuite>'
} >"$XML_OUTPUT_FILE"
yes 'a line of the log' | head -c 512M
head -c 512M /dev/zero
echo 'the last line'
exit 1
