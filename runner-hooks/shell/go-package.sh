# shellcheck shell=sh
# Runs one package's test program, in that package's folder, and keeps its verbose output.
# Arguments: the value for -test.v, then the program with its own.
_verbosity=$1 _program=$2
shift 2
_record=$RALPHPROOF_LEDGER/records/go.$$
pwd 2>/dev/null >"$_record.folder" || exec "$_program" "$@"
printf '%s\n' "$*" >"$_record.options"
printf '%s\n' "$PWD"/*_test.go >"$_record.files"
grep -E '^func (Test|Example|Fuzz)' /dev/null ./*_test.go >"$_record.functions" 2>/dev/null

# The program fills this log once its tests are over, which shows even if they have silenced its output.
set -- "-test.testlogfile=$_record.closing" "$@"

# A file, not a pipe: a process that a test leaves behind would hold a pipe open.
case " $* " in
  *" -test.v=true "* | *" -test.v=test2json "* | *" -test.v "*)
    "$_program" "$@" >"$_record.output" 2>&1
    _status=$?
    cat "$_record.output"
    ;;
  *)
    "$_program" "-test.v=$_verbosity" "$@" >"$_record.output" 2>&1
    _status=$?
    awk -v verbosity="$_verbosity" -f "${0%/*}/go-terse.awk" "$_record.output" || cat "$_record.output"
    ;;
esac
echo "$_status" 2>/dev/null >"$_record.status"
exit "$_status"
