# The first contents of a flash that `eccp flash` can update. gateware/shell/boot.py has the layout.

# The fallback image is the routed design again, under another USR_ACCESS. The flash gets no update
# and no jump, so the first boot needs nothing but a sync word.
proc write_factory_image {name layout} {
    dict with layout {}
    set_property BITSTREAM.CONFIG.USR_ACCESS $user_access [current_design]
    write_bitstream -force eccp_fallback.bit

    # The update starts in the next free sector, so a small fallback image leaves it more room.
    set end [expr {$fallback_address + [file size eccp_fallback.bit]}]
    set slot [expr {($end + $sector_bytes - 1) / $sector_bytes * $sector_bytes}]

    # The blank sector is part of the file, or a programmer would leave the old image's start there.
    set label [open eccp_label.bin wb]
    puts -nonewline $label [string repeat \xff $label_address]
    puts -nonewline $label [binary format III $label_magic $slot [expr {~$slot}]]
    close $label

    foreach {format file} [list bin eccp_factory.bin mcs $name.mcs] {
        write_cfgmem -force -format $format -interface SPIx4 -size $megabytes -file $file \
            -loaddata "up 0x0 eccp_label.bin" \
            -loadbit "up $fallback_address eccp_fallback.bit"
    }
}
