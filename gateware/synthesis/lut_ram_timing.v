// Yosys's timing pass has no arcs for LUT RAM, so paths through it would vanish from the report.
// These are the worst delays that its own cell library gives for the Artix-7, in picoseconds.

module RAM32M (
    output [1:0] DOA, DOB, DOC, DOD,
    input [4:0] ADDRA, ADDRB, ADDRC, ADDRD,
    input [1:0] DIA, DIB, DIC, DID,
    input WCLK, WE
);
    specify
        $setup(ADDRD, posedge WCLK, 245);
        $setup(DIA, posedge WCLK, 461);
        $setup(DIB, posedge WCLK, 461);
        $setup(DIC, posedge WCLK, 461);
        $setup(DID, posedge WCLK, 461);
        $setup(WE, posedge WCLK, 654);
        (posedge WCLK => (DOA : 2'bx)) = 1190;
        (posedge WCLK => (DOB : 2'bx)) = 1190;
        (posedge WCLK => (DOC : 2'bx)) = 1190;
        (posedge WCLK => (DOD : 2'bx)) = 1190;
        (ADDRA *> DOA) = 642;
        (ADDRB *> DOB) = 642;
        (ADDRC *> DOC) = 642;
        (ADDRD *> DOD) = 642;
    endspecify
endmodule

module RAM64M (
    output DOA, DOB, DOC, DOD,
    input [5:0] ADDRA, ADDRB, ADDRC, ADDRD,
    input DIA, DIB, DIC, DID,
    input WCLK, WE
);
    specify
        $setup(ADDRD, posedge WCLK, 245);
        $setup(DIA, posedge WCLK, 461);
        $setup(DIB, posedge WCLK, 461);
        $setup(DIC, posedge WCLK, 461);
        $setup(DID, posedge WCLK, 461);
        $setup(WE, posedge WCLK, 654);
        (posedge WCLK => (DOA : 1'bx)) = 1190;
        (posedge WCLK => (DOB : 1'bx)) = 1190;
        (posedge WCLK => (DOC : 1'bx)) = 1190;
        (posedge WCLK => (DOD : 1'bx)) = 1190;
        (ADDRA *> DOA) = 642;
        (ADDRB *> DOB) = 642;
        (ADDRC *> DOC) = 642;
        (ADDRD *> DOD) = 642;
    endspecify
endmodule

module RAM64X1S (
    output O,
    input A0, A1, A2, A3, A4, A5,
    input D, WCLK, WE
);
    specify
        $setup(A0, posedge WCLK, 245);
        $setup(A1, posedge WCLK, 245);
        $setup(A2, posedge WCLK, 245);
        $setup(A3, posedge WCLK, 245);
        $setup(A4, posedge WCLK, 245);
        $setup(A5, posedge WCLK, 245);
        $setup(D, posedge WCLK, 461);
        $setup(WE, posedge WCLK, 654);
        (posedge WCLK => (O : 1'bx)) = 1190;
        (A0 => O) = 642;
        (A1 => O) = 642;
        (A2 => O) = 642;
        (A3 => O) = 642;
        (A4 => O) = 642;
        (A5 => O) = 642;
    endspecify
endmodule
