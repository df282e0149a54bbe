# Installing, the source tarball, the portable binary and pictures; included by the top Makefile.

MACHINE := $(shell uname -m)
TARBALL := $(BUILD)/berth-$(VERSION).tar.gz
PORTABLE := $(BUILD)/berth-$(VERSION)-linux-$(MACHINE)
SHIPPED := $(wildcard .ci .clang-* .gitignore *.md Makefile data man src tests themes ui)

MICROMAMBA ?= micromamba
TOOLCHAIN := $(BUILD)/toolchain
CONDA_PLATFORM := linux-$(MACHINE:x86_64=64)
# The sysroot's glibc headers must win; only the libraries' own come from this machine.
HOST_HEADERS = -idirafter /usr/include -idirafter /usr/include/$(shell cc -print-multiarch)
# glibc stays shared: a static one cannot look users up on a machine that has another.
ARCHIVES = $(foreach name,$(filter-out -ldl,$(shell $(PKG_CONFIG) --static --libs-only-l $(LIBRARIES))), \
	$(shell cc -print-file-name=$(name:-l%=lib%.a)))

.PHONY: install uninstall dist release release-tools picture

install: $(BUILD)/berth ## install under $(DESTDIR)$(PREFIX)
	@src/packaging/install-files.sh install "$(DESTDIR)" "$(PREFIX)" $(VERSION) $<

uninstall: ## remove what install put there
	@src/packaging/install-files.sh uninstall "$(DESTDIR)" "$(PREFIX)" $(VERSION)

dist: ## pack the source as build/berth-VERSION.tar.gz
	@mkdir -p $(BUILD)
	@tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --numeric-owner --mode=go=u,go-w \
		--exclude-backups --exclude='*.sw?' --exclude='*.orig' \
		--transform='s,^,berth-$(VERSION)/,S' $(SHIPPED)
	@echo $(TARBALL)

release: $(TOOLCHAIN)/ready ## build one binary that needs only glibc 2.28; takes micromamba
	@$(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) \
		BUILD=$(BUILD)/release CC=$(TOOLCHAIN)/bin/$(MACHINE)-conda-linux-gnu-gcc \
		CPPFLAGS='$(HOST_HEADERS) -D_FORTIFY_SOURCE=2' CFLAGS='-O2 -fPIE -fstack-protector-strong' \
		LDFLAGS='-s -pie -Wl,-z,relro,-z,now' LINK='$(ARCHIVES) -ldl' all
	@install -m 755 $(BUILD)/release/berth $(PORTABLE)
	@echo $(PORTABLE)

release-tools:
	@for archive in $(ARCHIVES); do test -f $$archive || { \
		echo "make release needs $$archive; Debian's and Ubuntu's -dev packages have it." >&2; \
		exit 1; }; done
	@test -f $(TOOLCHAIN)/ready || command -v $(MICROMAMBA) >/dev/null || { \
		echo "make release needs micromamba, to fetch gcc and glibc 2.28 from conda-forge." >&2; \
		echo "Put it on the PATH, or give MICROMAMBA=FILE. Plain 'make' builds for this machine." >&2; \
		exit 1; }

# As it comes, this gcc gives all that it links an RPATH into its own directory.
$(TOOLCHAIN)/ready: | release-tools
	rm -rf $(TOOLCHAIN)
	$(MICROMAMBA) create --yes --quiet --prefix "$(abspath $(TOOLCHAIN))" --override-channels \
		--channel conda-forge gcc_impl_$(CONDA_PLATFORM) sysroot_$(CONDA_PLATFORM)=2.28
	sed -i 's/%{!static:-rpath [^}]*}//' $(TOOLCHAIN)/lib/gcc/*/*/specs
	@touch $@

# For the command line to set; the environment may have a SIZE of its own.
KEYS :=
SIZE :=
THEME :=
# $(call DRAW,FILE,KEYS)
DRAW = set -f; $< $(BUILD)/berth $(or $(SIZE),80x24) $(or $(THEME),dark) $(2) >$(BUILD)/picture.new && \
	mv $(BUILD)/picture.new $(1) && echo $(1)

picture: $(BUILD)/checked/tests/tools/picture $(BUILD)/berth ## renew the README's pictures, or draw KEYS='2 / +gpu' SIZE=160x50 THEME=light
ifeq ($(KEYS)$(SIZE)$(THEME),)
	@$(call DRAW,man/overview.svg)
	@$(call DRAW,man/composer.svg,n Down Down Down Enter '+python train.py')
	@$(call DRAW,man/failure.svg,7 Enter)
else
	@$(call DRAW,$(BUILD)/picture.svg,$(KEYS))
endif

$(BUILD)/checked/tests/tools/picture: %: %.o $(BUILD)/checked/libsupport.a $(BUILD)/checked/libberth.a
	@$(CC) $(SANITIZE) -o $@ $^ $(LINK) $(shell $(PKG_CONFIG) --libs $(TEST_LIBRARIES))
