<?xml version="1.0" encoding="UTF-8"?>
<déclaration année="2026">
  <objet>A sample tax return</objet>
  <montant devise="EUR">1250.00</montant>
</déclaration>
