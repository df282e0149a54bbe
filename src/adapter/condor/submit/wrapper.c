/*
 * The shell that runs the commands of a job of berth's. HTCondor sends back only the files at the
 * top of a job's directory, so this gathers all that is new, directories too.
 */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

/* Each argument is a line. HTCondor would stream errors over the output, in one file. */
#define WRAPPER_START "IFS=$'\\n'; commands=$*; unset IFS; "
#define JOIN_ERRORS "[[ /dev/stderr -ef /dev/null ]] && exec 2>&1; "
#define RUN "$BASH -c \"$commands\" job"
/* What earlier releases wrote, and stored copies still have. */
#define OLD_JOINER "IFS=$'\\n'; eval \"unset IFS; set --; $*\""

static struct words wrapper_parts(struct words directories, bool gathers, struct arena *arena)
{
	const char *made = words_join(arena, directories, " ");
	struct words parts = {0};

	words_add(&parts, arena, WRAPPER_START);
	words_add(&parts, arena, JOIN_ERRORS);
	if (!gathers) {
		words_printf(&parts, arena, "%s%s%sexec " RUN, *made ? "mkdir -p " : "", made,
			     *made ? "; " : "");
		return parts;
	}
	words_add(&parts, arena, "[[ . -ef $_CONDOR_SCRATCH_DIR ]] || exec " RUN "; ");
	words_add(&parts, arena,
		  "shopt -s globstar nullglob; GLOBIGNORE=.*:_condor_*:__pycache__; ");
	words_add(&parts, arena, "[[ tmp -ef /tmp ]] && GLOBIGNORE+=:tmp:var; sent=(**); ");
	words_printf(&parts, arena, "mkdir -p " GATHERED_OUTPUTS " .tmp%s%s; : >.started; ",
		     *made ? " " : "", made);
	/* Older than all that was sent is what the job put there itself, as tar and wget do. */
	words_add(&parts, arena,
		  "first=.started; for f in \"${sent[@]}\"; do [[ $f -ot $first ]] && first=$f; "
		  "done; ");
	words_add(&parts, arena, "touch -r ./\"$first\" .arrived; ");
	words_add(&parts, arena,
		  "inodes() { stat -c '%i %n' -- \"${sent[@]}\" 2>/dev/null; }; inodes >.inodes; ");
	words_add(&parts, arena, "TMPDIR=$PWD/.tmp " RUN "; status=$?; ");
	/* A sent file that is renamed over another keeps its time. */
	words_add(&parts, arena,
		  "inodes | grep -vFxf .inodes | while read -r _ f; do touch -c ./\"$f\"; done; ");
	words_add(&parts, arena,
		  "set -- *; (($#)) && cp -al -- \"$@\" " GATHERED_OUTPUTS "; cd " GATHERED_OUTPUTS
		  " || exit; ");
	words_add(&parts, arena,
		  "for f in \"${sent[@]}\"; do [[ $f -ot ../.arrived ]] && continue; ");
	words_add(&parts, arena, "[[ -f $f && $f -ot ../.started ]] && rm -f ./\"$f\"; done; ");
	/* Or each task's copy would replace that of the task before. */
	words_add(&parts, arena, APPENDS_VARIABLE "'(>>|tee -a)[ \"'\\'']*(\\./)?'; ");
	words_add(&parts, arena,
		  "[[ $" TASK_VARIABLE " ]] && for f in **; do [[ -f $f && \"$commands \" =~ "
		  "$appends\"$f\"[^-[:alnum:]._/$] ]] && mv ./\"$f\" ./\"$f.$" TASK_VARIABLE
		  "\"; done; ");
	/* HTCondor holds a job whose output has a link to a directory, or to nothing. */
	words_add(&parts, arena,
		  "for f in **; do [[ -L $f && ! -f $f ]] && rm ./\"$f\"; done; exit $status");
	return parts;
}

const char *submit_wrapper_lines(struct words directories, bool gathers, struct arena *arena)
{
	static const char *const doubled[][2] = {{"\"", "\"\""}, {"'", "''"}};
	const char *text =
		words_join(arena, wrapper_parts(directories, gathers, arena), "\\\n    ");

	return arena_printf(
		arena, "# It runs the commands%s.\n" WRAPPER_MACRO " = '%s'\n",
		gathers ? ", and gathers in " GATHERED_OUTPUTS " what they made or changed" : "",
		replace_each(text, doubled, COUNT_OF(doubled), arena));
}

bool submit_wrapped_lines(struct words arguments, struct words *lines)
{
	if (arguments.count < 2 || !text_equal(arguments.items[0], "-c")) {
		return false;
	}
	if (arguments.count == 2) {
		*lines = (struct words){arguments.items + 1, 1};
		return true;
	}
	*lines = (struct words){arguments.items + 3, arguments.count - 3};
	return text_after(arguments.items[1], WRAPPER_START) ||
	       text_equal(arguments.items[1], OLD_JOINER);
}
