#!/bin/bash
# Reports a failing case, with markup, controls and broken UTF-8 in its name and in the log.
printf 'log <script>alert(1)</script> ]]> \x00\x07\x1b[2J \xff\xfe end\n'
printf '<testsuite><testcase name="case &lt;script&gt;alert(2)&lt;/script&gt; \x01&#27; \xff end">
<failure message="one&#10;two"/></testcase></testsuite>' >"$XML_OUTPUT_FILE"
exit "${1:-1}"
