# Made by Muir, for you to edit. It builds {{ it.name }}.c.
# Put this folder in your project's controllers/, and build it in Webots.
C_SOURCES = main.c {{ it.name }}.c

empty :=
include $(subst $(empty) $(empty),\ ,$(strip $(subst \,/,$(WEBOTS_HOME))))/resources/Makefile.include
