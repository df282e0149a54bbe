#include "quota/probe_command.h"

#include "base/text.h"

static void add_list(struct words *words, const struct site_place *place, struct arena *arena)
{
	if (place->is_asked) {
		words_add(words, arena, PROBE_ASKED);
	}
	words_add_all(words, arena, place->paths);
	if (place->search.count && !site_place_has_report(place)) {
		words_add(words, arena, PROBE_SEARCH);
		words_add_all(words, arena, place->search);
	}
}

/* Whether the profile knows more of PLACE than its filesystem could tell. */
static bool has_site_facts(const struct site_place *place)
{
	return site_place_has_report(place) || place->source != FROM_ANY ||
	       known(place->bytes.soft) || known(place->bytes.hard) || known(place->files.soft) ||
	       known(place->files.hard);
}

struct words probe_places(const struct site_storage *storage, const struct site_place *place,
			  struct arena *arena)
{
	struct words words = {0};
	bool is_earlier = true;

	/* An empty list keeps each place at its index. */
	for (size_t i = 0; (place->is_asked || place->search.count) && i < storage->place_count;
	     i++) {
		const struct site_place *other = &storage->places[i];

		is_earlier = is_earlier && !text_equal(other->name, place->name);
		if (place->is_asked ? has_site_facts(other) : is_earlier || !other->search.count) {
			add_list(&words, other, arena);
		}
		words_add(&words, arena, PROBE_NEXT);
	}
	add_list(&words, place, arena);
	return words;
}

/*
 * It is simpler than storage/search.c: a group's directory must have the group's name, and $MOUNT
 * finds nothing. With IFS empty, an unquoted word has its wildcards filled in and is not split.
 */
const char probe_shell_script[] =
	"shift; groups=$(id -Gn); user=$(id -un); IFS=; nl='\n'\n"
	"path= mode= taken= more= list=0 within= searches=\n"
	"for word; do case $word in --next) searches= ;; --search) searches=yes ;; esac; done\n"
	"is_there() {\n"
	"  case $(stat -L -- \"$1\" 2>&1 >/dev/null) in\n"
	"  '' | *'No such file'* | *'Not a directory'* | *'Permission denied'*) [ -d \"$1\" ] ;;\n"
	"  esac\n"
	"}\n"
	"holder() {\n"
	"  printf %s \"$taken\" | while IFS=' ' read -r index top; do\n"
	"    case $1/ in \"$top\"/*) echo \"$index\" ;; esac\n"
	"  done | tail -n 1\n"
	"}\n"
	"take() {\n"
	"  if [ -z \"$mode\" ]; then is_there \"$1\"; else [ -d \"$1\" ] && [ -w \"$1\" ] && [ ! "
	"-k \"$1\" ]; fi || return\n"
	"  real=$(readlink -f -- \"$1\"); held=$(holder \"$real\")\n"
	"  [ -z \"$held\" ] || { [ -z \"$mode\" ] && [ \"$held\" != $list ]; } || return\n"
	"  [ ! -w \"$1\" ] || taken=\"$taken$list $real$nl\"\n"
	"  if [ -z \"$path\" ] || { [ -n \"$mode\" ] && [ ! -w \"$path\" ]; }; then path=$1\n"
	"  elif [ -n \"$searches\" ]; then more=\"${more}also=$1$nl\"; fi\n"
	"}\n"
	"expand() { for each in $1; do [ \"$each\" = \"$1\" ] || take \"$each\"; done; [ ! -e "
	"\"$1\" ] && [ -n \"$mode\" ] || take \"$1\"; }\n"
	"for word; do\n"
	"  case $mode:$word in\n"
	"  --asked:*) path=$word; [ ! -f \"$path\" ] || path=$(dirname -- \"$(readlink -f -- "
	"\"$path\")\")\n"
	"    if [ -d \"$path\" ]; then within=$(holder \"$(readlink -f -- \"$path\")\"); else "
	"path=; fi ;;\n"
	"  *:--next) path= mode= more= list=$((list + 1)) ;;\n"
	"  *:--search | *:--asked) mode=$word ;;\n"
	"  --search:*'$GROUP'*) IFS=' '; for group in $groups; do IFS=\n"
	"      [ \"$group\" = \"$user\" ] || expand \"${word%%\\$GROUP*}$group${word#*\\$GROUP}\"\n"
	"    done; IFS= ;;\n"
	"  *) expand \"$word\" ;;\n"
	"  esac\n"
	"done\n"
	"if [ -z \"$path\" ]; then echo absent=yes; exit; fi\n"
	"real=$(readlink -f -- \"$path\") || exit\n"
	"figures() {\n"
	"  all=$(stat -f -c '%S %b %f %a %c %d' -- \"$2\") || return\n"
	"  IFS=' '; set -- $all \"$1\"; IFS=\n"
	"  [ \"$2\" = 0 ] || echo \"$7bytes=$(($2 * $1)) $((($2 - $3) * $1)) $(($4 * $1))\"\n"
	"  [ \"$5\" = 0 ] || echo \"$7files=$5 $(($5 - $6)) $6\"\n"
	"}\n"
	"figures '' \"$real\" || exit\n"
	"printf 'path=%s\\nreal=%s\\n%s' \"$path\" \"$real\" \"$more\"\n"
	"[ -z \"$within\" ] || echo \"within=$within\"\n"
	"fact() { findmnt -nv -o \"$2\" -T \"$real\" 2>/dev/null | sed -n \"\\$s/^/$1=/p\"; }\n"
	"mount=$(fact mount TARGET); printf '%s\\n' \"$mount\"; fact device SOURCE; fact type "
	"FSTYPE\n"
	"figures whole_ \"${mount#mount=}\" 2>/dev/null\n"
	"if [ -g \"$real\" ]; then group=$(stat -c %G -- \"$real\"); else group=$(id -gn); fi\n"
	"printf 'group=%s\\n' \"$group\"\n"
	"lsattr -pd \"$real\" 2>/dev/null | sed -n 's/^ *\\([1-9][0-9]*\\) .*/project=\\1/p'\n"
	"[ ! -e /usr/lpp/mmfs/bin/mmlsquota ] || echo gpfs=/usr/lpp/mmfs/bin/\n";
