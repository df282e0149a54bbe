/* sbatch obeys #BSUB or #PBS lines too, even after the first command, and over its own. */
#include "adapter/slurm/sbatch/script.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* It stops looking after this many lines that are not comments. */
enum { MAX_OTHER_LINES = 100 };

struct foreign_dialect {
	const char *mark;
	const char *flags, *valued;	/* the letters that it knows */
	const char *letters, *meanings; /* those that stand for a letter of sbatch's, and which */
	void (*translate)(struct script *script, struct script_line line, char letter,
			  const char *value);
};

static void set(struct script *script, struct script_line line, const struct sbatch_option *option,
		const char *value)
{
	struct directive directive = {option, value, FROM_FOREIGN_LINE, .line = line};

	script_check_value(script, script_add(script, directive));
}

static void set_number(struct script *script, struct script_line line, enum option_id id,
		       int64_t number)
{
	set(script, line, OPTION(id), arena_printf(script->arena, "%" PRId64, number));
}

/* "2:ppn=4:gpus=1", where a word that is none of those is taken for a node's name. */
static void translate_nodes(struct script *script, struct script_line line, const char *value)
{
	struct words pieces = words_split(script->arena, value, ":+"), hosts = {0};
	int64_t nodes = 0, per_node = 0;

	for (size_t i = 0; i < pieces.count; i++) {
		const char *piece = pieces.items[i], *number = text_after(piece, "ppn=");

		if (number) {
			per_node = amount_add(per_node, max64(amount_scan(&number), 0));
		} else if (text_after(piece, "gpus=")) {
			set(script, line, OPTION(OPT_GPUS_PER_NODE), text_after(piece, "gpus="));
		} else if (isdigit((unsigned char)*piece)) {
			nodes = amount_add(nodes, max64(amount_scan(&piece), 0));
		} else {
			words_add(&hosts, script->arena, piece);
		}
	}
	if (nodes) {
		set_number(script, line, OPT_NODES, nodes);
	}
	if (per_node) {
		set_number(script, line, OPT_NTASKS, amount_multiply(per_node, max64(nodes, 1)));
	}
	if (hosts.count) {
		set(script, line, OPTION(OPT_NODELIST), words_join(script->arena, hosts, ","));
	}
}

static const struct resource {
	const char *key;
	const char *ends;  /* what ends its value */
	enum option_id id; /* OPT_NAMED_COUNT if sbatch passes over it */
} resources[] = {
	{"walltime=", ",", OPT_TIME},	   {"cput=", ",", OPT_TIME},
	{"pcput=", ",", OPT_TIME},	   {"mem=", ",", OPT_MEM},
	{"file=", ",", OPT_TMP},	   {"select=", ":", OPT_NODES},
	{"ncpus=", ":", OPT_MINCPUS},	   {"mpiprocs=", ":", OPT_NTASKS_PER_NODE},
	{"proc=", ",", OPT_CONSTRAINT},	   {"naccelerators=", ",", OPT_GPUS_PER_NODE},
	{"nodes=", ",", OPT_NODES},	   {"pmem=", ",", OPT_NAMED_COUNT},
	{"vmem=", ",", OPT_NAMED_COUNT},   {"pvmem=", ",", OPT_NAMED_COUNT},
	{"ngpus=", ",:", OPT_NAMED_COUNT},
};

static const struct resource *find_resource(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		if (text_after(text, resources[i].key)) {
			return &resources[i];
		}
	}
	return NULL;
}

static void translate_resources(struct script *script, struct script_line line, const char *list)
{
	int64_t cpus = 0, tasks = 0;
	bool selects = false;

	while (*list) {
		const struct resource *resource = find_resource(list);

		if (!resource) {
			list++;
			continue;
		}
		list += strlen(resource->key);
		const char *value = arena_strcut(script->arena, list, resource->ends);

		list += strlen(value);
		if (text_equal(resource->key, "nodes=")) {
			translate_nodes(script, line, value);
		} else if (resource->id != OPT_NAMED_COUNT) {
			set(script, line, OPTION(resource->id), value);
		} else {
			report_line(script->report, RULE_IGNORED_DIRECTIVE, line.number,
				    "sbatch reads #PBS lines, but ignores %s%s.", resource->key,
				    value)
				->fix = "Ask for it with an #SBATCH line.";
		}
		selects = selects || text_equal(resource->key, "select=");
		if (resource->id == OPT_MINCPUS) {
			cpus = sbatch_count(value);
		}
		if (resource->id == OPT_NTASKS_PER_NODE) {
			tasks = sbatch_count(value);
		}
	}
	if (selects && tasks > 0 && cpus > tasks) {
		set_number(script, line, OPT_CPUS_PER_TASK, cpus / tasks);
	}
}

static void translate_pbs(struct script *script, struct script_line line, char letter,
			  const char *value)
{
	if (letter == 'l') {
		translate_resources(script, line, value);
	} else if (letter == 'W' && text_after(value, "depend=")) {
		set(script, line, OPTION(OPT_DEPENDENCY), text_after(value, "depend="));
	} else if (letter == 'p') {
		set(script, line, OPTION(OPT_NICE), value);
	}
}

static void translate_bsub(struct script *script, struct script_line line, char letter,
			   const char *value)
{
	if (letter == 'x') {
		set(script, line, OPTION(OPT_EXCLUSIVE), NULL);
	} else if (letter == 'M') {
		set(script, line, OPTION(OPT_MEM_PER_CPU),
		    known(amount_parse(value)) ? arena_printf(script->arena, "%sK", value) : value);
	} else if (letter == 'n') {
		set(script, line, OPTION(OPT_NTASKS),
		    strchr(value, ',') ? strchr(value, ',') + 1 : value);
	} else if (letter == 'm') {
		set(script, line, OPTION(OPT_NODELIST),
		    words_join(script->arena, words_split(script->arena, value, " "), ","));
	}
}

static const struct foreign_dialect dialects[] = {
	{"#BSUB", "x", "ceJmMnoqW", "ceJoqW", "DeJopt", translate_bsub},
	{"#PBS", "hIVz", "aAcCejJklmMNopqrStuvW", "aAehJNoqt", "bAeHaJopa", translate_pbs},
};

static void read_line(struct script *script, const struct foreign_dialect *dialect,
		      struct script_line line)
{
	struct word_list words = {0};

	script_split(script, line, line.start + strlen(dialect->mark), &words);
	for (size_t i = 0; i < words.count; i++) {
		const char *text =
			text_equal(words.items[i].text, "-cwd") ? "-c" : words.items[i].text;
		char letter = (char)(text[0] == '-' && text[1] ? text[1] : '-');
		const char *value = letter != '-' && text[2] ? text + 2 : NULL;
		const char *plain = strchr(dialect->letters, letter);
		bool valued = strchr(dialect->valued, letter);

		if (valued && !value && i + 1 < words.count) {
			value = words.items[++i].text;
		}
		if (valued ? !value : !strchr(dialect->flags, letter)) {
			struct finding *finding =
				report_line(script->report, RULE_DIRECTIVE_SYNTAX, line.number,
					    "sbatch reads %s lines too, and refuses '%s' in one.",
					    dialect->mark, text);

			report_propose(script->report, finding, (struct edit){line.start, 0, "#"},
				       "Disable the line with a second #.");
			finding->edits_lose = true;
			return;
		}
		if (plain) {
			set(script, line,
			    sbatch_option_by_letter(dialect->meanings[plain - dialect->letters]),
			    valued ? value : NULL);
		} else {
			dialect->translate(script, line, letter, text_or(value, ""));
		}
	}
}

void script_read_foreign(struct script *script)
{
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(dialects) && !found; i++) {
		size_t others = 0;

		for (struct script_line line = {0};
		     others <= MAX_OTHER_LINES &&
		     line_next(script->text, script->input->length, &line);) {
			if (script->text[line.start] != '#') {
				others++;
			} else if (text_after(script->text + line.start, dialects[i].mark)) {
				found = true;
				read_line(script, &dialects[i], line);
			}
		}
	}
}
