#include "run/command.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

void command_add_words(struct command_spec *command, struct arena *arena, const char *words)
{
	words_add_all(&command->argv, arena, words_split(arena, words, " "));
}

const char *command_error_line(struct arena *arena, const struct command_end *end)
{
	struct words lines = words_split(arena, end->error_text, "\r\n");

	if (lines.count == 0) {
		return "";
	}
	const char *line = lines.items[lines.count - 1];
	const char *said = strstr(line, "error: ");

	return text_trim(arena_strdup(arena, said ? said + strlen("error: ") : line));
}

static enum outcome exit_outcome(const struct command_end *end, const char *error_text,
				 struct error *err)
{
	if (end->status != 0 && *error_text) {
		error_format(err, "%s: %s", end->program, error_text);
	} else if (end->status != 0) {
		error_format(err, "%s failed with status %d", end->program, end->status);
	} else if (end->bad_records && !end->good_records) {
		error_format(err, "%s printed something that berth cannot read", end->program);
	} else if (end->cut_short) {
		error_format(err, "the output of %s was cut short, or is not in the expected form",
			     end->program);
	} else {
		return OUTCOME_COMPLETE;
	}
	return OUTCOME_FAILED;
}

enum outcome command_outcome(struct arena *arena, const struct command_end *end, struct error *err)
{
	switch (end->how) {
	case ENDED_EXITED:
		return exit_outcome(end, command_error_line(arena, end), err);
	case ENDED_KILLED:
		error_format(err, "%s was killed by signal %d", end->program, end->status);
		break;
	case ENDED_TIMED_OUT:
		error_format(err, "%s gave no answer in %d s", end->program, end->status);
		return OUTCOME_UNREACHABLE;
	case ENDED_FLOODED:
		error_format(err, "%s printed too much, and was stopped", end->program);
		break;
	case ENDED_CUT_OFF:
		error_format(err, "%s", command_error_line(arena, end));
		return OUTCOME_UNREACHABLE;
	case ENDED_UNSTARTED:
		if (*end->error_text) {
			error_format(err, "%s", command_error_line(arena, end));
			if (end->status == ENOTCONN) {
				return OUTCOME_UNREACHABLE;
			}
			return end->status == ENOTSUP ? OUTCOME_UNSUPPORTED : OUTCOME_FAILED;
		}
		error_format(err, "cannot run %s: %s", end->program,
			     end->status == ENOENT ? "it is not on the PATH"
						   : strerror(end->status));
		break;
	default:
		error_format(err, "the recording has no reply from %s", end->program);
		break;
	}
	return OUTCOME_FAILED;
}
