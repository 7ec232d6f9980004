# The program knows its own commands and options. Where it offers nothing, file names are offered.
function __koine_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    koine complete $words[2..] "$typed" 2>/dev/null
end
complete -c koine -f -n '__koine_offers | string length -q' -a '(__koine_offers)'
