/* berth caches, on real filesystems that are small enough to fill. */
#include "tests/support/small_disks.h"

#define USED_HOME \
	"put .cache/huggingface/hub/models--a/blobs/1 600; put .cache/pip/http/a 200;" \
	"put .conda/pkgs/numpy/x.so 300; ln .conda/pkgs/numpy/{x,y}.so; put .conda/envs/e/f 4;" \
	"put .apptainer/cache/blob 4; put '.cache/uv/odd\nname' 4;" \
	"ln -s blobs/1 .cache/huggingface/hub/models--a/link;" \
	"echo secret >.cache/huggingface/token;" \
	"printf 'case $- in *i*) ;; *) return ;; esac\\nalias l=ls' >.bashrc;" \
	"printf '# mine\\nchannels:\\n- conda-forge\\n' >.condarc;"

static void a_full_home_is_relieved_and_put_back(void **state)
{
	on_small_disks(
		USED_HOME
		"fill .; before=$(contents .); " APPLY ";"
		"[[ $(in_new_shell '$HF_HOME$TRANSFORMERS_CACHE') == ~/scratch/hf_cache ]];"
		"for name in DS_ACCELERATOR_CACHE DEEPSPEED_CACHE TORCH_EXTENSIONS_DIR; do"
		"  [[ $(in_new_shell \\$$name) == ~/scratch/deepspeed_cache ]]; done;"
		"[[ $(bash -c '. .bashrc; cat $HF_TOKEN_PATH') == secret ]];"
		"[[ ! -e scratch/hf_cache/token && -L .cache/pip && -e .conda/envs/e/f ]];"
		"[[ -s scratch/hf_cache/hub/models--a/link ]];"
		"[[ -s scratch/apptainer_cache/cache/blob && -s .bashrc.berth-backup ]];"
		"[[ scratch/conda_pkgs/numpy/x.so -ef scratch/conda_pkgs/numpy/y.so ]];"
		"if command -v micromamba; then"
		"  [[ $(micromamba info) == *\"package cache : \"*scratch/conda_pkgs* ]]; fi;"
		"applied=$(contents .); [[ $(. .bashrc; " APPLY ") == *'already set up'* ]];"
		"[[ $(contents .) == \"$applied\" ]];" UNDO ";"
		"[[ $(contents .) == \"$before\" && -z $(ls -A scratch/) ]]");
}

static void without_a_yes_it_only_shows(void **state)
{
	struct ran ran = on_small_disks(USED_HOME "before=$(contents $TOP/home);"
						  "berth caches --apply --move || [[ $? == 2 ]];"
						  "[[ $(contents .) == \"$before\" ]];"
						  "[[ -z $(ls -A scratch/) ]]; berth caches");

	assert_contains(ran.out, "export HF_HOME=\"$HOME\"/scratch/hf_cache");
	assert_contains(
		ran.out,
		"Move 200K in 1 file from ~/.cache/pip to ~/scratch/pip_cache, and leave a link.");
	assert_contains(ran.out, "Files in ~/scratch may be purged");
	assert_contains(ran.out, "604K      6  in home  ~/.cache/huggingface");
	assert_contains(ran.err, "--yes");
}

static void a_full_disk_loses_nothing(void **state)
{
	struct ran ran = on_small_disks(
		USED_HOME
		"fill .; before=$(contents .);"
		"berth caches --apply --yes && exit 1; [[ $(contents .) == \"$before\" ]];"
		"fill scratch; truncate -s -100K scratch/filler;" APPLY " && exit 1;"
		"[[ $(contents .) == \"$before\" ]]; rm scratch/filler;" APPLY ";"
		"size=$(stat -c %s filler); fill .;" UNDO " && exit 1;"
		"[[ $(cat .bashrc .condarc) != *berth* ]];"
		"truncate -s $size filler;" UNDO "; [[ $(contents .) == \"$before\" ]]");

	assert_contains(ran.err, "--move makes room");
	assert_contains(ran.err, "No space left on device");
}

/* The limit on a file's size kills it in the middle of the largest. */
static void a_kill_part_way_loses_nothing(void **state)
{
	on_small_disks(
		USED_HOME
		"before=$(contents .); killed() { (ulimit -c 0 -f 400; $1) || (($? > 128)); };"
		"killed '" APPLY "'; [[ -e scratch/hf_cache/hub/.berth-part ]];" UNDO ";"
		"[[ $(contents .) == \"$before\" ]];"
		"killed '" APPLY "';" APPLY "; [[ -L .cache/huggingface/hub ]];"
		"killed '" UNDO "'; [[ -e .cache/huggingface/hub.berth-old/.berth-part ]];"
		"[[ -s .cache/huggingface/hub/models--a/link ]];" UNDO ";"
		"[[ $(contents .) == \"$before\" && -z $(ls -A scratch/) ]]");
}

static void a_scratch_inside_home_is_refused(void **state)
{
	struct ran ran = on_small_disks(
		"rm scratch;" APPLY " && exit 1; mkdir scratch;" APPLY " && exit 1;"
		"ln -s ~/scratch $TOP/detour;" APPLY " --to $TOP/detour && exit 1;"
		"ln -s ~/scratch $TOP/scratch/pip_cache;" APPLY " --to $TOP/scratch && exit 1;"
		"[[ $(find .) == $'.\\n./scratch' ]]");

	assert_contains(ran.err, "no scratch directory was found");
	assert_contains(ran.err, "~/scratch is really inside your home");
	assert_contains(ran.err, "detour is really inside your home");
	assert_contains(ran.err, "pip_cache leads back into your home");
}

static void the_users_own_settings_and_files_are_respected(void **state)
{
	on_small_disks(
		"mkdir dots; echo $'export PIP_CACHE_DIR=/project/pip\\nexport UV_CACHE_DIR=~/uv' "
		">dots/rc; ln -s dots/rc .bashrc; echo '. ~/.bashrc' >.bash_profile;"
		"put .cache/torch/a 4; put .cache/torch/b 4; put scratch/torch_cache/a 4;"
		"kept=$(md5sum .cache/torch/a scratch/torch_cache/a);" APPLY ";"
		"[[ -L .bashrc && $(<.bash_profile) != *berth* ]];"
		"[[ $(in_new_shell '$PIP_CACHE_DIR $UV_CACHE_DIR') == "
		"  \"/project/pip $HOME/scratch/uv_cache\" ]];"
		"echo 'alias later=true' >>.bashrc; put scratch/torch_cache/new 4;" UNDO ";"
		"[[ -L .bashrc && $(wc -l <dots/rc) == 3 && $(tail -n 1 dots/rc) == alias* ]];"
		"[[ -e scratch/torch_cache/new && -e .cache/torch/b && ! -e .condarc ]];"
		"[[ $(md5sum .cache/torch/a scratch/torch_cache/a) == \"$kept\" ]]");
}

static void each_layout_of_condarc_is_added_to_and_restored(void **state)
{
	static const char *const layouts[][2] = {
		{"pkgs_dirs:\\n- ~/old\\nx: 1\\n",
		 "- ~/scratch/conda_pkgs # berth caches\n- ~/old"},
		{"---\\npkgs_dirs: # mine\\n\\n    - ~/old", "\n    - ~/scratch/conda_pkgs #"},
		{"pkgs_dirs: [~/old] # mine\\n", "[~/scratch/conda_pkgs, ~/old] # mine"},
		{"\\xef\\xbb\\xbfpkgs_dirs: []\\r\\nx: 1\\r\\n", "[~/scratch/conda_pkgs] #"},
		{"{}\\n", "pkgs_dirs: # berth caches\n  - ~/scratch/conda_pkgs"},
		{"", "pkgs_dirs: # berth caches\n  - ~/scratch/conda_pkgs"},
		{"pkgs_dirs:\\n  - /project/pkgs\\n", "pkgs_dirs:\n  - /project/pkgs\n"},
	};

	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		struct ran ran = on_small_disks(text(
			"printf -- '%s' >.condarc; before=$(contents .);" APPLY " >&2;"
			"tr -d '\"' <.condarc;" UNDO " >&2; [[ $(contents .) == \"$before\" ]]",
			layouts[i][0]));

		assert_contains(ran.out, layouts[i][1]);
	}
	assert_contains(on_small_disks("printf 'a: 1\\nb: [' >.condarc;" APPLY " && exit 1;"
				       "[[ ! -e .bashrc && -z $(ls -A scratch/) ]]")
				.err,
			"~/.condarc:3: it is not valid YAML");
}

static void a_path_with_blanks_and_quotes_stays_one_word(void **state)
{
	on_small_disks("to=\"$TOP/scratch/it's; a #b\"; mkdir \"$to\";"
		       "SHELL=/bin/tcsh " APPLY " --to \"$to\"; grep -q '^setenv HF_HOME' .cshrc;"
		       "[[ $(in_new_shell '$HF_HOME') == \"$to/hf_cache\" ]];"
		       "[[ $(eval \"$(berth caches --exports)\"; echo $HF_HOME) == "
		       "\"$to/hf_cache\" ]];" UNDO
		       "; [[ $(ls -A . \"$to\" | grep -c '^\\.[a-z]') == 0 ]]");
}

static void a_relative_directory_is_exported_in_full(void **state)
{
	on_small_disks("cd $TOP/scratch; [[ $(berth caches --exports --to new/) == "
		       "*\"HF_HOME=$TOP/scratch/new/hf_cache\"* ]]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_home_is_relieved_and_put_back),
		cmocka_unit_test(without_a_yes_it_only_shows),
		cmocka_unit_test(a_full_disk_loses_nothing),
		cmocka_unit_test(a_kill_part_way_loses_nothing),
		cmocka_unit_test(a_scratch_inside_home_is_refused),
		cmocka_unit_test(the_users_own_settings_and_files_are_respected),
		cmocka_unit_test(each_layout_of_condarc_is_added_to_and_restored),
		cmocka_unit_test(a_path_with_blanks_and_quotes_stays_one_word),
		cmocka_unit_test(a_relative_directory_is_exported_in_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
